#include "portbench/accept/specification_text.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "portbench/base/json.hpp"
#include "portbench/base/text.hpp"
#include "portbench/base/units.hpp"

namespace portbench::accept {
namespace {

using base::Json;

std::string four_digits(double value, bool rounds_up) {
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

/// A line each for what it selects, its limits, and the facts of the device.
std::string rule_text(const Rule& rule) {
  std::vector<std::vector<std::string>> lines(4);
  const auto add = [&](std::size_t line, const char* key, const Json& value) {
    lines[line].push_back(fmt::format("\"{}\": {}", key, base::to_text(value)));
  };
  add(0, "name", rule.name);
  add(1, "id", rule.selection.at("id").front());
  for (const char* axis : {"threads", "elements", "device"}) {
    if (rule.selection.contains(axis)) add(1, axis, std::stoll(rule.selection.at(axis).front()));
  }
  if (!rule.counter.empty())
    add(2, "counter", rule.counter);
  else
    add(2, "statistic", rule.by_best ? "best" : "median");
  if (rule.min) add(2, "min", minimum_of(rule));
  for (const auto& [key, seconds] :
       {std::pair{"max_time", rule.max_seconds}, {"max_latency", rule.max_latency_seconds}}) {
    if (seconds) add(2, key, in_units(*seconds, true, "s"));
  }
  if (rule.min_samples) add(2, "min_samples", *rule.min_samples);
  if (rule.devices) add(2, "devices", *rule.devices);
  if (rule.together) add(2, "together", true);
  if (rule.allows_cache) add(2, "allow_cache", true);
  if (rule.cache_bytes) add(2, "cache_size", fmt::format("{} MiB", *rule.cache_bytes >> 20U));
  if (!rule.models.empty())
    add(3, "model", rule.models.size() == 1 ? Json(rule.models.front()) : Json(rule.models));
  if (rule.min_memory_bytes)
    add(3, "min_memory", fmt::format("{} GiB", *rule.min_memory_bytes >> 30U));
  if (rule.ecc) add(3, "ecc", *rule.ecc);
  std::vector<std::string> texts;
  for (const std::vector<std::string>& line : lines) {
    if (!line.empty()) texts.push_back(base::join(line, ", "));
  }
  return "    {" + base::join(texts, ",\n     ") + "}";
}

}  // namespace

std::string specification_text(const Specification& specification, const std::string& description) {
  std::vector<std::string> rules;
  rules.reserve(specification.rules.size());
  for (const Rule& rule : specification.rules) rules.push_back(rule_text(rule));
  return fmt::format(
      "{{\n  \"name\": {},\n  \"description\": {},\n  \"hosts\": {},\n{}  \"rules\": [\n{}\n  "
      "]\n}}\n",
      base::to_text(specification.name), base::to_text(description), specification.hosts,
      specification.tool.empty() ? "" : "  \"tool\": " + base::to_text(specification.tool) + ",\n",
      base::join(rules, ",\n"));
}

}  // namespace portbench::accept
