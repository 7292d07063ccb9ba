#include "portbench/import/programs.hpp"

#include <map>
#include <set>

#include "portbench/base/text.hpp"
#include "portbench/import/file_names.hpp"

namespace portbench::imports {

std::string program_of(const Result& result) {
  if (result.run.tool.empty() || result.run.command.empty()) return {};
  const std::string& path = result.run.command.front();
  return path.substr(path.find_last_of("/\\") + 1);
}

namespace {

/// Folders often differ between runs of one program. They count if each comes back in every group.
std::set<std::string> programs_told_by_path(const std::vector<std::vector<Result*>>& groups) {
  std::map<std::string, std::map<std::string, std::set<std::size_t>>> groups_by_path;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const Result* result : groups[group]) {
      if (const std::string program = program_of(*result); !program.empty())
        groups_by_path[program][result->run.command.front()].insert(group);
    }
  }
  std::set<std::string> told_by_path;
  for (const auto& [program, paths] : groups_by_path) {
    const auto recurs = [&](const auto& path) { return path.second.size() == groups.size(); };
    if (groups.size() > 1 && std::ranges::count_if(paths, recurs) > 1) told_by_path.insert(program);
  }
  return told_by_path;
}

/// Puts its result's title before each name that two titles of one group have.
template <class Groups, class Title>
void put_titles_first(const Groups& groups, const Title& title_of) {
  std::set<std::string> shared;
  for (const auto& group : groups) {
    std::map<std::string_view, std::string> owners;
    for (const Result* result : group) {
      const std::string title = title_of(*result);
      for (const CaseResult& each : result->cases) {
        if (!title.empty() && owners.try_emplace(each.spec.id, title).first->second != title)
          shared.insert(each.spec.id);
      }
    }
  }
  for (const auto& group : groups) {
    for (Result* result : group) {
      const std::string title = title_of(*result);
      for (CaseResult& each : result->cases) {
        if (!title.empty() && shared.contains(each.spec.id))
          each.spec.id = title + "/" + each.spec.id;
      }
    }
  }
}

/// The end of names that only count, as run1 and run2 or a and b do, is no part of a variant.
std::vector<std::string> variants_of(const std::vector<std::string>& names) {
  std::vector<std::string> variants;
  std::map<std::string, std::set<long>> counters;
  const auto split = [](const std::string& variant) {
    const std::size_t word = variant.rfind(' ') + 1;
    const bool is_letter = word + 1 == variant.size() && variant.back() >= 'a';
    const std::size_t at = is_letter ? word : variant.find_last_not_of("0123456789") + 1;
    const double number =
        is_letter ? variant.back() - 'a' : base::to_number(variant.substr(at)).value_or(0);
    return std::pair(variant.substr(0, at), static_cast<long>(std::min(number, 1e15)));
  };
  for (const std::string& name : names) {
    const auto [stem, number] =
        split(variants.emplace_back(variant_in_name(name, Counting::nothing)));
    counters[stem].insert(number);
  }
  for (std::string& variant : variants) {
    const std::string stem = split(variant).first;
    const std::set<long>& numbers = counters[stem];
    if (*numbers.begin() <= 1 && *numbers.rbegin() - *numbers.begin() < std::ssize(numbers))
      variant = base::trim(stem);
  }
  return variants;
}

}  // namespace

void tell_programs_apart(const std::vector<std::vector<Result*>>& groups) {
  const std::set<std::string> told_by_path = programs_told_by_path(groups);
  put_titles_first(groups, [&](const Result& result) {
    const std::string program = program_of(result);
    return told_by_path.contains(program) ? result.run.command.front() : program;
  });
}

void tell_variants_apart(const std::array<std::vector<Result*>, 2>& groups,
                         const std::array<std::vector<std::string>, 2>& file_names) {
  const std::array variants{variants_of(file_names[0]), variants_of(file_names[1])};
  std::map<const Result*, std::string> titles;
  for (const int side : {0, 1}) {
    const std::set<std::string> others(variants[1 - side].begin(), variants[1 - side].end());
    for (std::size_t k = 0; k < groups[side].size(); ++k) {
      if (others.contains(variants[side][k]))
        titles[groups[side][k]] = base::replaced(variants[side][k], " ", "-");
    }
  }
  put_titles_first(groups, [&](const Result& result) { return titles[&result]; });
}

}  // namespace portbench::imports
