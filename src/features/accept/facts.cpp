#include <fmt/format.h>

#include "portbench/accept/specification.hpp"
#include "portbench/base/units.hpp"
#include "portbench/plan/entries.hpp"

// What a rule requires of the hardware, besides its speed.
namespace portbench::accept {
namespace {

bool fits_in_any_case(const Names& patterns, const std::string& text) {
  return !text.empty() &&
         base::fits_any(mapped(patterns, base::lower_case), base::lower_case(text));
}

/// By their numbers in turn, so that 550.127 is after 550.54.
bool is_earlier_release(const std::string& release, const std::string& other) {
  const auto numbers = [](const std::string& text) {
    return mapped(base::split(text, '.'),
                  [](const std::string& part) { return base::to_number(part).value_or(0); });
  };
  return numbers(release) < numbers(other);
}

std::string any_of_them(const Names& patterns) {
  return base::replaced(base::join(patterns, " or "), "\\", "");
}
const char* on_or_off(bool is_on) { return is_on ? "on" : "off"; }

/// A rule that names no back end is taken for the GPUs', unless another tool measures its case.
bool is_about_gpus(const Rule& rule) {
  const auto names = [&](const char* axis, const char* word) {
    return rule.selection.contains(axis) &&
           std::ranges::any_of(rule.selection.at(axis), [&](const std::string& value) {
             return value.find(word) != std::string::npos;
           });
  };
  if (rule.selection.contains("backend")) return names("backend", "cuda");
  if (rule.selection.contains("id")) return names("id", "/cuda/") || names("id", "gpu_burn");
  return rule.tool.empty();
}

class Breaches {
 public:
  /// `value` is empty if the file does not give it.
  void require(bool holds, const char* fact, const std::string& value, const std::string& wanted) {
    if (value.empty())
      found.push_back(fmt::format("its file does not give its {}, which must be {}", fact, wanted));
    else if (!holds)
      found.push_back(fmt::format("its {} is {}, and must be {}", fact, value, wanted));
  }

  void require_model(const char* fact, const std::string& model, const Names& patterns) {
    if (!patterns.empty())
      require(fits_in_any_case(patterns, model), fact, model, any_of_them(patterns));
  }

  void require_bytes(const char* fact, std::int64_t bytes, std::optional<std::int64_t> least) {
    if (least)
      require(bytes >= least, fact, bytes > 0 ? base::format_bytes(bytes) : "",
              "at least " + base::format_bytes(*least));
  }

  Names found;
};

}  // namespace

Names device_fact_breaches(const Reading& reading, const Rule& rule) {
  static const machine::Gpu unknown;
  const machine::Gpu& gpu = reading.gpu() != nullptr ? *reading.gpu() : unknown;
  Breaches breaches;
  breaches.require_model("model", reading.model(), rule.models);
  breaches.require_bytes("memory",
                         reading.spec().device ? gpu.memory_bytes : reading.node->cpu.ram_bytes(),
                         rule.min_memory_bytes);
  if (rule.ecc)
    breaches.require(gpu.ecc == rule.ecc, "ECC", gpu.tells_ecc() ? on_or_off(gpu.ecc) : "",
                     on_or_off(*rule.ecc));
  if (!rule.drivers.empty())
    breaches.require(fits_in_any_case(rule.drivers, gpu.driver_release) ||
                         fits_in_any_case(rule.drivers, gpu.driver),
                     "driver", gpu.driver_release.empty() ? gpu.driver : gpu.driver_release,
                     any_of_them(rule.drivers));
  if (!rule.min_driver.empty())
    breaches.require(!is_earlier_release(gpu.driver_release, rule.min_driver), "driver's release",
                     gpu.driver_release, rule.min_driver + " or later");
  if (rule.min_power_watts)
    breaches.require(gpu.power_limit_watts >= *rule.min_power_watts - 1e-6, "power limit",
                     gpu.power_limit_watts ? fmt::format("{:g} W", *gpu.power_limit_watts) : "",
                     fmt::format("at least {:g} W", *rule.min_power_watts));
  return breaches.found;
}

Names host_fact_breaches(const machine::Machine& host, const Rule& rule) {
  Breaches breaches;
  breaches.require_model("CPU", host.cpu.model, rule.cpu_models);
  const int cores = host.cpu.all_cores();
  if (rule.min_cores)
    breaches.require(cores >= rule.min_cores, "count of cores",
                     cores > 0 ? std::to_string(cores) : "",
                     fmt::format("at least {}", *rule.min_cores));
  breaches.require_bytes("RAM", host.cpu.ram_bytes(), rule.min_ram_bytes);
  if (rule.min_port_rate)
    breaches.require(host.network_bytes_per_second() >= *rule.min_port_rate * (1 - 1e-6),
                     "active ports' rate", base::format_port_rate(host.network_bytes_per_second()),
                     "at least " + base::format_port_rate(*rule.min_port_rate));
  return breaches.found;
}

Names fact_breaches(const machine::Machine& host, const Specification& specification) {
  Names found;
  bool has_facts = false;
  for (const Rule& rule : specification.rules) {
    has_facts = has_facts || !facts_of(rule).empty() || (rule.devices && is_about_gpus(rule));
    if (rule.selection.contains("host") && !base::fits_any(rule.selection.at("host"), host.host))
      continue;
    for (const std::string& breach : host_fact_breaches(host, rule)) plan::add_once(found, breach);
    if (!is_about_gpus(rule)) continue;
    const bool describes_gpu =
        !rule.models.empty() || rule.min_memory_bytes || rule.ecc || rule.min_power_watts;
    if (const std::int64_t least = rule.devices.value_or(describes_gpu ? 1 : 0);
        std::ssize(host.gpus) < least)
      plan::add_once(found, fmt::format("it has {}, and must have {}",
                                        base::counted(host.gpus.size(), "GPU"), least));
    for (const machine::Gpu& gpu : host.gpus) {
      const CaseResult on_it{.spec = {.device = gpu.index}, .gpu_uuid = gpu.uuid};
      for (const std::string& breach : device_fact_breaches({nullptr, &host, &on_it}, rule))
        plan::add_once(found, fmt::format("GPU {}: {}", gpu.index, breach));
    }
  }
  if (!has_facts)
    throw UsageError(
        specification.name +
        " requires no fact, such as devices, model or min_ram; accept judges its speeds");
  return found;
}

Names facts_of(const Rule& rule) {
  Names facts;
  const std::string count = rule.devices > 1 ? fmt::format("{} × ", *rule.devices) : "";
  if (!rule.models.empty()) facts.push_back(count + any_of_them(rule.models));
  if (rule.min_memory_bytes)
    facts.push_back(base::format_bytes(*rule.min_memory_bytes) + " of memory each");
  if (rule.ecc) facts.push_back(fmt::format("ECC {}", on_or_off(*rule.ecc)));
  if (rule.min_power_watts)
    facts.push_back(fmt::format("a power limit of {:g} W", *rule.min_power_watts));
  if (!rule.drivers.empty()) facts.push_back("the driver " + any_of_them(rule.drivers));
  if (!rule.min_driver.empty()) facts.push_back("a driver from " + rule.min_driver + " on");
  if (!rule.cpu_models.empty()) facts.push_back(any_of_them(rule.cpu_models));
  if (rule.min_cores) facts.push_back(base::counted(*rule.min_cores, "core"));
  if (rule.min_ram_bytes) facts.push_back(base::format_bytes(*rule.min_ram_bytes) + " of RAM");
  if (rule.min_port_rate)
    facts.push_back("active ports of " + base::format_port_rate(*rule.min_port_rate));
  return facts;
}

}  // namespace portbench::accept
