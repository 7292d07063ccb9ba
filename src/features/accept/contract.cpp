#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "portbench/accept/acceptance.hpp"

namespace portbench::accept {
namespace {

/// What a tool that stops sampling by itself takes at the least.
constexpr std::int64_t fewest_adaptive_samples = 3;
/// The memory that a driver or a kernel reports moves by a percent or so between its releases.
constexpr double reported_memory_share = 0.97;
/// Two sockets of an EPYC 9684X have 2304 MiB.
constexpr std::int64_t largest_cpu_cache_bytes = std::int64_t{2304} << 20U;

std::string as_pattern(std::string text) {
  for (const std::string_view mark : {"\\", "*", "?", "["})
    text = base::replaced(text, mark, "\\" + std::string(mark));
  return text;
}

void require_sound(const Fleet& bid) {
  const auto refuse = [](const std::string& why) {
    throw UsageError("the bid could pass no specification: " + why);
  };
  if (!bid.damaged().empty()) refuse(bid.damaged().front().line());
  if (!bid.incomplete().empty()) refuse(bid.incomplete().front() + " holds an incomplete run");
  for (const Reading& reading : bid.readings()) {
    if (reading.result->has_failed())
      refuse(fmt::format("{} on {}: {}: {}", reading.spec().id, reading.host(),
                         results::name_of(reading.result->status), reading.result->reason));
    if (!reading.injected_fault().empty()) refuse("it was made with an injected fault");
  }
}

/// The count that was asked for, which a delivery can be asked for too.
std::int64_t samples_to_ask(const Reading& reading) {
  const std::int64_t count = reading.result->seconds->sample_count();
  const auto fixes_it = [&](const results::Sweep& sweep) {
    return sweep.contains("samples") && base::contains(sweep.at("samples"), std::to_string(count));
  };
  const bool is_fixed = !reading.result->stands_for.empty() || reading.result->iterations ||
                        std::ranges::any_of(reading.run->run.sweeps, fixes_it);
  return is_fixed ? count : std::min(count, fewest_adaptive_samples);
}

void add_facts(const Readings& readings, Rule& rule) {
  std::set<std::string> models;
  std::int64_t memory = INT64_MAX;
  bool has_ecc = true;
  for (const Reading* reading : readings) {
    const machine::Gpu* const gpu = reading->gpu();
    models.insert(as_pattern(reading->model()));
    memory = std::min(memory, reading->spec().device ? (gpu == nullptr ? 0 : gpu->memory_bytes)
                                                     : reading->node->cpu.memory_bytes);
    has_ecc = has_ecc && gpu != nullptr && gpu->tells_ecc() && gpu->ecc;
  }
  if (!models.contains("")) rule.models.assign(models.begin(), models.end());
  const auto gibibytes =
      static_cast<std::int64_t>(reported_memory_share * static_cast<double>(memory) / 0x1p30);
  if (gibibytes > 0) rule.min_memory_bytes = gibibytes << 30U;
  if (has_ecc) rule.ecc = true;
}

/// The median less `within`, or the bid's worst value if that is lower still.
std::optional<double> least_value(const Readings& readings, const Rule& rule, double within,
                                  Contract& contract) {
  const auto values =
      mapped(readings, [&](auto* each) { return value_of(*each, rule).value_or(0); });
  if (!std::ranges::all_of(values, [](double value) { return value > 0; })) return std::nullopt;
  const double worst = std::ranges::min(values);
  const double middle = base::median(values);
  if (worst < middle * (1 - within))
    contract.notes.push_back(
        fmt::format("{}: the bid's own slowest run is {:.1f}% below its median, and sets the limit",
                    rule.name, 100 * (1 - worst / middle)));
  return std::min(worst, middle * (1 - within));
}

Rule selecting(const Reading& reading) {
  const CaseResult& first = *reading.result;
  const std::string where = first.spec.backend.empty() ? "" : " on " + first.spec.backend;
  // STREAM and its kin report their best run, and the time of that alone has all its digits.
  return {.name = results::describe(first) + where,
          .selection = {{"id", {as_pattern(reading.key())}}},
          .by_best = !first.stands_for.empty() && first.about.array_bytes};
}

void add_counts(const Readings& readings, Rule& rule) {
  std::int64_t samples = INT64_MAX;
  for (const Reading* reading : readings) {
    samples = std::min(samples, samples_to_ask(*reading));
    rule.allows_cache =
        rule.allows_cache || (rule.min && rule.min_unit == Merit::bytes_per_second &&
                              reading->fits_in_cache() && !rule.names_size_of(*reading));
  }
  if (samples > 1) rule.min_samples = samples;
  std::int64_t devices = INT64_MAX;
  for (const Readings& of_host : results::grouped(readings, &Reading::host))
    devices = std::min(devices, imports::count_devices(of_host));
  if (devices > 1 || readings.front()->spec().device) rule.devices = devices;
  rule.together = std::ranges::all_of(
      readings, [](const Reading* each) { return each->run->run.is_together(); });
}

/// STREAM's rules want each array to be four times the cache. So a CPU's log, which does not give
/// the cache, tells how large it may be, and a delivery on far smaller arrays does not pass.
void add_implied_cache(const Readings& readings, Rule& rule) {
  std::int64_t cache = largest_cpu_cache_bytes;
  for (const Reading* reading : readings) {
    if (reading->spec().device || reading->cache_bytes() || reading->result->stands_for.empty())
      return;
    cache = std::min(cache, reading->result->about.array_bytes.value_or(0) / 4);
  }
  if (cache > results::large_cache_bytes) rule.cache_bytes = cache;
}

/// False if the runs have no time.
bool add_rules(const Rule& bare, const Readings& readings, double within, bool with_facts,
               Contract& contract) {
  const CaseResult& first = *readings.front()->result;
  Rule rule = bare;
  const std::optional<double> least = least_value(readings, rule, within, contract);
  if (!least) {
    contract.notes.push_back(rule.name + ": it has no time, and gets no rule");
    return false;
  }
  rule.min_unit = first.merit();
  if (rule.min_unit == Merit::runs_per_second)
    rule.max_seconds = 1 / *least;
  else if (first.latency_seconds())
    rule.max_latency_seconds = 1 / *least;
  else
    rule.min = least;
  add_counts(readings, rule);
  add_implied_cache(readings, rule);
  if (with_facts) add_facts(readings, rule);
  contract.specification.rules.push_back(std::move(rule));

  for (const std::string& counter : rate_counters(first)) {
    Rule counted = bare;
    counted.counter = counter;
    counted.min = least_value(readings, counted, within, contract);
    if (counted.min) contract.specification.rules.push_back(std::move(counted));
  }
  return true;
}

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
  Names lines(4);
  const auto add = [&](std::size_t line, const char* key, const Json& value) {
    lines[line] +=
        fmt::format("{}\"{}\": {}", lines[line].empty() ? "" : ", ", key, base::to_text(value));
  };
  add(0, "name", rule.name);
  add(1, "id", rule.selection.at("id").front());
  for (const char* axis : {"threads", "elements", "device"}) {
    if (rule.selection.contains(axis)) add(1, axis, std::stoll(rule.selection.at(axis).front()));
  }
  if (!rule.counter.empty()) add(2, "counter", rule.counter);
  if (rule.counter.empty()) add(2, "statistic", rule.by_best ? "best" : "median");
  if (rule.min) add(2, "min", minimum_of(rule));
  if (rule.max_seconds) add(2, "max_time", in_units(*rule.max_seconds, true, "s"));
  if (rule.max_latency_seconds)
    add(2, "max_latency", in_units(*rule.max_latency_seconds, true, "s"));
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
  std::erase(lines, "");
  return "    {" + base::join(lines, ",\n     ") + "}";
}

}  // namespace

Contract contract_from(const Fleet& bid, double within, const Names& kernels) {
  require_sound(bid);
  Contract contract;
  std::set<bool> described;  // GPUs, and CPUs
  std::set<std::string_view> hosts;
  Rule wanted;
  for (const std::string& kernel : kernels)
    wanted.selection["kernel"].push_back(base::lower_case(kernel));
  for (const Readings& readings : cases_of(wanted, bid)) {
    const Rule whole = selecting(*readings.front());
    const bool is_gpu = readings.front()->spec().device.has_value();
    for (const RunGroup& group : split_unlike_runs(readings, whole, within)) {
      const bool with_facts = !described.contains(is_gpu);
      if (!add_rules(group.narrowed(whole), group.readings, within, with_facts, contract)) continue;
      described.insert(is_gpu);
      for (const Reading* reading : group.readings) hosts.insert(reading->host());
    }
  }
  if (hosts.empty()) throw UsageError("the bid has no case with a time");
  contract.specification.hosts = hosts.size();
  contract.specification.tool = bid.only_tool();
  return contract;
}

std::string specification_text(const Specification& specification, const std::string& description) {
  return fmt::format(
      "{{\n  \"name\": {},\n  \"description\": {},\n  \"hosts\": {},\n{}  \"rules\": [\n{}\n  "
      "]\n}}\n",
      base::to_text(specification.name), base::to_text(description), specification.hosts,
      specification.tool.empty() ? "" : "  \"tool\": " + base::to_text(specification.tool) + ",\n",
      base::join(mapped(specification.rules, rule_text), ",\n"));
}

}  // namespace portbench::accept
