#include "portbench/accept/unlike_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "portbench/accept/limits.hpp"
#include "portbench/base/errors.hpp"
#include "portbench/base/text.hpp"

namespace portbench::accept {

std::vector<RunGroup> split_unlike_runs(const imports::Readings& readings, const Rule& rule,
                                        double within) {
  std::vector<double> rates;
  std::set<std::string> models;
  for (const imports::Reading* reading : readings) {
    if (const std::optional<double> rate = value_of(*reading, rule)) rates.push_back(*rate);
    if (!reading->model().empty()) models.insert(reading->model());
  }
  if (rates.empty() || std::ranges::min(rates) >= std::ranges::max(rates) * (1 - within))
    return {{"", {}, readings}};
  if (models.size() > 1) {
    throw base::UsageError(fmt::format(
        "the bid runs {} on devices of unlike speed ({}); give the results of one model",
        readings.front()->spec().id, base::join({models.begin(), models.end()}, ", ")));
  }

  const auto varies = [&](const auto& value) {
    return std::ranges::any_of(readings, [&](const imports::Reading* each) {
      return value(each->spec()) != value(readings[0]->spec());
    });
  };
  const bool by_threads = varies([](const bench::Case& spec) { return spec.threads; });
  const bool by_size = varies([](const bench::Case& spec) { return spec.elements(); });
  std::map<std::string, RunGroup> groups;
  for (const imports::Reading* reading : readings) {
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
  std::vector<RunGroup> all;
  all.reserve(groups.size());
  for (auto& entry : groups) all.push_back(std::move(entry.second));
  return all;
}

}  // namespace portbench::accept
