#include "portbench/plan/versus.hpp"

#include <fmt/format.h>

#include "portbench/bench/axis.hpp"

namespace portbench::plan {
namespace {

std::string read_axis(const Value& typed, const Plan& plan) {
  Names names = bench::axis_names;
  for (const Group& group : plan.groups) {
    for (const auto& param : group.cases.front().spec.params) add_once(names, param.first);
  }
  return typed.choose("axis", names);
}

std::string flag_with_two_values(const std::string& axis) {
  static const std::map<std::string, const char*> examples{{"backend", "serial,openmp"},
                                                           {"kernel", "add,triad"},
                                                           {"impl", "all"},
                                                           {"type", "f64,f32"},
                                                           {"layout", "right,left --rank 2"},
                                                           {"rank", "1,3"},
                                                           {"traits", "none,atomic"},
                                                           {"size", "1MiB,1GiB"},
                                                           {"extents", "4x1000,1000x4"},
                                                           {"threads", "1,2"},
                                                           {"device", "all"},
                                                           {"offset", "0,1"},
                                                           {"cache", "warm,cold"}};
  return examples.contains(axis) ? fmt::format("--{} {}", axis, examples.at(axis))
                                 : fmt::format("--param {}=A,B", axis);
}

/// Marks the cases, and tells whether any has another to be compared with.
bool mark_comparisons(Plan& plan, const std::string& axis) {
  std::map<std::pair<std::string, Sampling>, std::vector<PlannedCase*>> sets;
  for (Group& group : plan.groups) {
    for (PlannedCase& planned : group.cases) {
      if (planned.fate != PlannedCase::Fate::run || bench::axis_value(planned.spec, axis).empty())
        continue;
      sets[{bench::axes_key(bench::without_axis(planned.spec, axis)), group.sampling}].push_back(
          &planned);
    }
  }
  std::erase_if(sets, [](const auto& set) { return set.second.size() < 2; });
  for (const auto& set : sets) {
    for (PlannedCase* planned : set.second) planned->versus = {axis, set.second.front()->spec};
  }
  return !sets.empty();
}

/// Groups that hold compared cases of one problem get one number, and move up to the first of them.
void gather_groups(Plan& plan, const std::string& axis) {
  std::map<std::pair<std::string, Sampling>, std::size_t> places;
  std::vector<std::vector<Group>> parties;
  for (Group& group : plan.groups) {
    std::size_t place = parties.size();
    if (std::ranges::any_of(group.cases,
                            [](const auto& each) { return each.versus.has_value(); })) {
      const Case problem =
          bench::without_axis(bench::without_axis(group.cases.front().spec, axis), "impl");
      place = places.try_emplace({bench::axes_key(problem), group.sampling}, place).first->second;
      group.party = place;
    }
    if (place == parties.size()) parties.emplace_back();
    parties[place].push_back(std::move(group));
  }
  plan.groups.clear();
  for (std::vector<Group>& party : parties)
    std::ranges::move(party, std::back_inserter(plan.groups));
}

}  // namespace

Plan with_comparisons(Plan plan, const Request& request) {
  const Value* const typed = single_value(request.shared(), "vs");
  if (typed == nullptr) return plan;
  const std::string axis = read_axis(*typed, plan);
  if (!mark_comparisons(plan, axis)) {
    throw base::UsageError(fmt::format(
        "{}: no two cases that can run differ only in {}; give it several values that the kernel "
        "has, as in {}",
        typed->place, axis, flag_with_two_values(axis)));
  }
  gather_groups(plan, axis);
  const bool is_count_given = std::ranges::any_of(
      request.sweeps, [](const Entries& sweep) { return sweep.contains("processes"); });
  for (Group& group : plan.groups) {
    if (group.party && !is_count_given) group.sampling.processes = versus_processes;
  }
  return plan;
}

}  // namespace portbench::plan
