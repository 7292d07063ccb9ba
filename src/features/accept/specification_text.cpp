#include <fmt/format.h>
#include <cmath>
#include <nlohmann/json.hpp>

#include "portbench/accept/contract.hpp"
#include "portbench/base/units.hpp"

namespace portbench::accept {
namespace {

using base::Json;

std::string four_digits(double value, bool rounds_up) {
  if (value <= 0) return "0";
  const int decimals = std::max(3 - static_cast<int>(std::floor(std::log10(value))), 0);
  const double scale = std::pow(10.0, decimals);
  // The slack keeps 0.9 * 2000 at 1800, and lies within what `accept` allows for rounding.
  const double scaled =
      rounds_up ? std::ceil(value * scale * (1 - 1e-13)) : std::floor(value * scale * (1 + 1e-13));
  return fmt::format("{:.{}f}", scaled / scale, decimals);
}

std::string in_units(double value, bool rounds_up, const std::string& dimension) {
  base::Unit unit = base::fitting_unit(value, dimension);
  if (dimension == "B/s" && value > 1e9) unit = base::unit_named("GB/s");
  return four_digits(unit.of(value), rounds_up) + " " + unit.name;
}

Json minimum_of(const Rule& rule) {
  const double rate = *rule.min;
  if (!rule.counter.empty()) return *base::to_number(four_digits(rate * (1 - 1e-12), false));
  return in_units(rate, false, results::unit_of(rule.min_unit).dimension);
}

Json one_or_list(const Names& names) {
  return names.size() == 1 ? Json(names.front()) : Json(names);
}

struct Line {
  std::string text;

  void add(const char* key, const Json& value) {
    text += fmt::format("{}\"{}\": {}", text.empty() ? "" : ", ", key, base::to_text(value));
  }
};

Line selection_line(const Rule& rule) {
  Line line;
  line.add("id", rule.selection.at("id").front());
  if (!rule.tool.empty()) line.add("tool", rule.tool);
  for (const char* axis : {"threads", "elements", "device"}) {
    if (rule.selection.contains(axis)) line.add(axis, std::stoll(rule.selection.at(axis).front()));
  }
  return line;
}

Line limits_line(const Rule& rule) {
  Line line;
  if (!rule.counter.empty()) line.add("counter", rule.counter);
  if (rule.counter_unit) line.add("unit", rule.counter_unit->dimension);
  if (rule.max) line.add("max", *base::to_number(four_digits(*rule.max * (1 + 1e-12), true)));
  if (rule.per != Rule::Per::device) line.add("per", rule.per == Rule::Per::node ? "node" : "job");
  if (rule.counter.empty() && rule.limits_a_figure())
    line.add("statistic", rule.by_best ? "best" : "median");
  if (rule.min) line.add("min", minimum_of(rule));
  if (rule.max_seconds) line.add("max_time", in_units(*rule.max_seconds, true, "s"));
  if (rule.max_latency_seconds)
    line.add("max_latency", in_units(*rule.max_latency_seconds, true, "s"));
  if (rule.max_spread) line.add("max_spread", fmt::format("{:g}%", 100 * *rule.max_spread));
  if (rule.min_samples) line.add("min_samples", *rule.min_samples);
  if (rule.devices) line.add("devices", *rule.devices);
  if (rule.together) line.add("together", true);
  if (rule.allows_cache) line.add("allow_cache", true);
  if (rule.cache_bytes) line.add("cache_size", fmt::format("{} MiB", *rule.cache_bytes >> 20U));
  return line;
}

Line device_line(const Rule& rule) {
  Line line;
  if (!rule.models.empty()) line.add("model", one_or_list(rule.models));
  if (rule.min_memory_bytes)
    line.add("min_memory", fmt::format("{} GiB", *rule.min_memory_bytes >> 30U));
  if (rule.ecc) line.add("ecc", *rule.ecc);
  if (rule.min_power_watts)
    line.add("min_power_limit", fmt::format("{:g} W", *rule.min_power_watts));
  return line;
}

Line host_line(const Rule& rule) {
  Line line;
  if (!rule.cpu_models.empty()) line.add("cpu_model", one_or_list(rule.cpu_models));
  if (rule.min_cores) line.add("min_cores", *rule.min_cores);
  if (rule.min_port_rate) line.add("min_port_rate", base::format_port_rate(*rule.min_port_rate));
  if (rule.min_ram_bytes) line.add("min_ram", fmt::format("{} GiB", *rule.min_ram_bytes >> 30U));
  return line;
}

std::string rule_text(const Rule& rule) {
  Line name;
  name.add("name", rule.name);
  Names lines{name.text, selection_line(rule).text, limits_line(rule).text, device_line(rule).text,
              host_line(rule).text};
  std::erase(lines, "");
  return "    {" + base::join(lines, ",\n     ") + "}";
}

}  // namespace

std::string specification_text(const Specification& specification, const std::string& description) {
  return fmt::format(
      "{{\n  \"name\": {},\n  \"description\": {},\n{}{}  \"rules\": [\n{}\n  "
      "]\n}}\n",
      base::to_text(specification.name), base::to_text(description),
      specification.hosts == 0 ? "" : fmt::format("  \"hosts\": {},\n", specification.hosts),
      specification.tool.empty() ? "" : "  \"tool\": " + base::to_text(specification.tool) + ",\n",
      base::join(mapped(specification.rules, rule_text), ",\n"));
}

}  // namespace portbench::accept
