#include "portbench/accept/bid_cases.hpp"

#include <fmt/format.h>
#include <set>

#include "portbench/import/hardware.hpp"

namespace portbench::accept {
namespace {

bool is_mostly_noisy(const Readings& readings) {
  const auto noisy = std::ranges::count_if(
      readings, [](auto* each) { return each->result->has_warning("noisy"); });
  return 2 * noisy > std::ssize(readings);
}

}  // namespace

std::map<std::string, std::string> usual_cases(const Fleet& bid, Names& notes) {
  std::map<std::string, std::string> cases;
  Readings own;
  Readings sweeps;
  std::set<std::string> unsettled;
  for (const Readings& readings : cases_of({}, bid)) {
    const Reading& first = *readings.front();
    const CaseResult& result = *first.result;
    if (result.about.family == bench::network_family) {
      sweeps.push_back(&first);
    } else if (!first.run->run.tool.empty()) {
      cases[first.key()];
    } else if (is_mostly_noisy(readings)) {
      unsettled.insert(imports::aspect_of(first));
    } else if (result.about.probe != bench::Probe::matrix || result.spec.device) {
      // On a CPU, that product shows the library that happens to be installed.
      own.push_back(&first);
    }
  }
  const auto hardware = imports::hardware_cases(own);
  for (const auto& entry : hardware) unsettled.erase(entry.second);
  unsettled.erase("");
  for (const std::string& aspect : unsettled)
    notes.push_back(aspect + " is noisy in the bid, and gets no rule");
  for (const Reading* reading : hardware.empty() ? own : Readings()) {
    const CaseResult& result = *reading->result;
    if (!result.is_host_only() &&
        (result.about.is_default_impl || result.about.role <= bench::ImplRole::library))
      cases[reading->key()];
  }
  cases.insert(hardware.begin(), hardware.end());
  if (!cases.empty())
    std::erase_if(sweeps,
                  [](const Reading* each) { return each->result->has_warning("one_node"); });
  for (const auto& entry : imports::hardware_cases(sweeps)) cases[entry.first];
  return cases;
}

std::vector<RunGroup> split_unlike_runs(const Readings& readings, const Rule& rule, double within) {
  std::vector<double> rates;
  std::set<std::string> models;
  for (const Reading* reading : readings) {
    if (const std::optional<double> rate = value_of(*reading, rule)) rates.push_back(*rate);
    if (!reading->model().empty()) models.insert(reading->model());
  }
  if (rates.empty() || std::ranges::min(rates) >= std::ranges::max(rates) * (1 - within))
    return {{"", {}, readings}};
  if (models.size() > 1) {
    throw UsageError(fmt::format(
        "the bid runs {} on devices of unlike speed ({}); give the results of one model",
        readings.front()->spec().id, base::join({models.begin(), models.end()}, ", ")));
  }

  const auto varies = [&](const auto& value) {
    return std::ranges::any_of(readings, [&](const Reading* each) {
      return value(each->spec()) != value(readings[0]->spec());
    });
  };
  const bool by_threads = varies([](const bench::Case& spec) { return spec.threads; });
  const bool by_size = varies([](const bench::Case& spec) { return spec.elements(); });
  std::map<std::string, RunGroup> groups;
  for (const Reading* reading : readings) {
    const bench::Case& spec = reading->spec();
    RunGroup own;
    const auto add = [&](const char* axis, const std::string& value, const std::string& name) {
      own.selection[axis] = {value};
      own.name += ", " + name;
    };
    if (by_threads && spec.threads)
      add("threads", std::to_string(*spec.threads), fmt::format("{} threads", *spec.threads));
    // Our own `auto` size follows each machine's cache, and is one case whatever it comes to.
    if (by_size && !reading->result->stands_for.empty())
      add("elements", std::to_string(spec.elements()), fmt::format("{} elements", spec.elements()));
    if (spec.device && spec.id.find("/peer=") != std::string::npos) {
      add("device", std::to_string(*spec.device), fmt::format("GPU {}", *spec.device));
      add("id", spec.id, spec.id.substr(spec.id.rfind('/') + 1));
    }
    groups.try_emplace(own.name, own).first->second.readings.push_back(reading);
  }
  return mapped(groups, [](const auto& entry) { return entry.second; });
}

}  // namespace portbench::accept
