#include "portbench/results/differences.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "portbench/base/privacy.hpp"
#include "portbench/base/text.hpp"

namespace portbench::results {
namespace {

std::map<std::string, std::string> conditions_of(const Result& result) {
  const machine::Cpu& cpu = result.machine.cpu;
  std::map<std::string, std::string> conditions{
      {"host", result.machine.host},
      {"system", result.machine.os},
      {"CPU", cpu.model},
      {"CPU threads", cpu.hardware_threads > 0 ? std::to_string(cpu.hardware_threads) : ""},
      {"CPU quota", cpu.quota_cores ? fmt::format("{:g}", *cpu.quota_cores) : ""},
      {"CPU cache", cpu.cache_bytes ? base::format_bytes(*cpu.cache_bytes) : ""},
      {"governor", cpu.governor},
      {"huge pages", cpu.huge_pages},
      {"version", result.build.version},
      {"commit", result.commit()},
      {"injected fault", result.run.injected_fault},
  };
  for (const machine::Gpu& gpu : result.machine.gpus) {
    conditions[fmt::format("GPU {}", gpu.index)] =
        fmt::format("{}, CUDA {}, ECC {}", gpu.name, gpu.driver, gpu.ecc ? "on" : "off");
    conditions["GPU driver"] = gpu.driver_release;
    if (gpu.power_limit_watts)
      conditions["GPU power limit"] = fmt::format("{:g} W", *gpu.power_limit_watts);
  }
  for (const auto& [language, name] : result.build.compilers)
    conditions[language + " compiler"] = name;
  for (const auto& [kind, flags] : result.build.flags) conditions[kind + " flags"] = flags;
  conditions.insert(result.build.libraries.begin(), result.build.libraries.end());
  conditions.insert(result.run.environment.begin(), result.run.environment.end());
  return conditions;
}

std::string listed(const std::string& what, const std::set<std::string>& values) {
  const auto shown = mapped(values, [&](const std::string& value) {
    return what == "commit" || what == "host" ? value : base::shareable_value(what, value);
  });
  return values.empty() ? "none" : base::join(base::at_most(3, shown), " or ");
}

}  // namespace

std::vector<Difference> differences(const std::vector<Result>& base,
                                    const std::vector<Result>& now) {
  std::map<std::string, std::array<std::set<std::string>, 2>> values;
  for (const int side : {0, 1}) {
    for (const Result& result : side == 0 ? base : now) {
      for (const auto& [what, value] : conditions_of(result)) {
        if (!value.empty()) values[what][side].insert(value);
      }
    }
  }
  std::vector<Difference> found;
  for (const auto& [what, sides] : values) {
    if (sides[0] != sides[1])
      found.push_back({what, listed(what, sides[0]), listed(what, sides[1])});
  }
  return found;
}

}  // namespace portbench::results
