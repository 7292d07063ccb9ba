#include "portbench/accept/contract.hpp"

#include <fmt/format.h>

#include <set>

#include "portbench/accept/acceptance.hpp"
#include "portbench/accept/unlike_runs.hpp"
#include "portbench/base/errors.hpp"
#include "portbench/base/statistics.hpp"
#include "portbench/base/text.hpp"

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

void require_sound(const imports::Fleet& bid) {
  const auto refuse = [](const std::string& why) {
    throw base::UsageError("the bid could pass no specification: " + why);
  };
  if (!bid.damaged().empty()) refuse(bid.damaged().front().line());
  if (!bid.incomplete().empty()) refuse(bid.incomplete().front() + " holds an incomplete run");
  for (const imports::Reading& reading : bid.readings()) {
    if (reading.result->has_failed())
      refuse(fmt::format("{} on {}: {}: {}", reading.spec().id, reading.host(),
                         results::name_of(reading.result->status), reading.result->reason));
    if (!reading.injected_fault().empty()) refuse("it was made with an injected fault");
  }
}

/// The count that was asked for, which a delivery can be asked for too.
std::int64_t samples_to_ask(const imports::Reading& reading) {
  const results::Run& run = reading.run->run;
  const std::int64_t count = reading.result->seconds->sample_count();
  const auto fixes_it = [&](const results::Sweep& sweep) {
    return sweep.contains("samples") && base::contains(sweep.at("samples"), std::to_string(count));
  };
  const bool is_fixed = !reading.result->stands_for.empty() || reading.result->iterations ||
                        std::ranges::any_of(run.sweeps, fixes_it);
  return is_fixed ? count : std::min(count, fewest_adaptive_samples);
}

void add_facts(const imports::Readings& readings, Rule& rule) {
  std::set<std::string> models;
  std::int64_t memory = INT64_MAX;
  bool has_ecc = true;
  for (const imports::Reading* reading : readings) {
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
std::optional<double> least_value(const imports::Readings& readings, const Rule& rule,
                                  double within, Contract& contract) {
  std::vector<double> values;
  for (const imports::Reading* reading : readings) {
    const std::optional<double> value = value_of(*reading, rule);
    if (!(value > 0)) return std::nullopt;
    values.push_back(*value);
  }
  const double worst = std::ranges::min(values);
  const double middle = base::median(values);
  if (worst < middle * (1 - within))
    contract.notes.push_back(
        fmt::format("{}: the bid's own slowest run is {:.1f}% below its median, and sets the limit",
                    rule.name, 100 * (1 - worst / middle)));
  return std::min(worst, middle * (1 - within));
}

Rule selecting(const std::string& key, const imports::Readings& readings) {
  const results::CaseResult& first = *readings.front()->result;
  const std::string where = first.spec.backend.empty() ? "" : " on " + first.spec.backend;
  // STREAM and its kin report their best run, and the time of that alone has all its digits.
  return {.name = results::describe(first) + where,
          .selection = {{"id", {as_pattern(key)}}},
          .by_best = !first.stands_for.empty() && first.about.array_bytes};
}

void add_counts(const imports::Readings& readings, Rule& rule) {
  std::map<std::string_view, imports::Readings> by_host;
  std::int64_t samples = INT64_MAX;
  for (const imports::Reading* reading : readings) {
    by_host[reading->host()].push_back(reading);
    samples = std::min(samples, samples_to_ask(*reading));
    rule.allows_cache =
        rule.allows_cache || (rule.min && rule.min_unit == bench::Merit::bytes_per_second &&
                              reading->fits_in_cache() && !rule.names_size_of(*reading));
  }
  if (samples > 1) rule.min_samples = samples;
  std::int64_t devices = INT64_MAX;
  for (const auto& host : by_host) devices = std::min(devices, imports::count_devices(host.second));
  if (devices > 1 || readings.front()->spec().device) rule.devices = devices;
  rule.together = std::ranges::all_of(
      readings, [](const imports::Reading* each) { return each->run->run.is_together(); });
}

/// STREAM's rules want each array to be four times the cache. So a CPU's log, which does not give
/// the cache, tells how large it may be, and a delivery on far smaller arrays does not pass.
void add_implied_cache(const imports::Readings& readings, Rule& rule) {
  std::int64_t cache = largest_cpu_cache_bytes;
  for (const imports::Reading* reading : readings) {
    if (reading->spec().device || reading->cache_bytes() || reading->result->stands_for.empty())
      return;
    cache = std::min(cache, reading->result->about.array_bytes.value_or(0) / 4);
  }
  if (cache > results::large_cache_bytes) rule.cache_bytes = cache;
}

/// False if the runs have no time.
bool add_rules(const Rule& bare, const imports::Readings& readings, double within, bool with_facts,
               Contract& contract) {
  const results::CaseResult& first = *readings.front()->result;
  Rule rule = bare;
  const std::optional<double> least = least_value(readings, rule, within, contract);
  if (!least) {
    contract.notes.push_back(rule.name + ": it has no time, and gets no rule");
    return false;
  }
  rule.min_unit = first.merit();
  if (rule.min_unit == bench::Merit::runs_per_second)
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

}  // namespace

Contract contract_from(const imports::Fleet& bid, double within,
                       const std::vector<std::string>& kernels) {
  require_sound(bid);
  Contract contract;
  std::vector<Rule>& rules = contract.specification.rules;
  std::set<bool> described;  // GPUs, and CPUs
  std::set<std::string_view> hosts;
  Rule wanted;
  for (const std::string& kernel : kernels)
    wanted.selection["kernel"].push_back(base::lower_case(kernel));
  for (const auto& [key, readings] : cases_of(wanted, bid)) {
    const Rule whole = selecting(key, readings);
    const bool is_gpu = readings.front()->spec().device.has_value();
    for (const RunGroup& group : split_unlike_runs(readings, whole, within)) {
      if (!add_rules(group.narrowed(whole), group.readings, within, !described.contains(is_gpu),
                     contract))
        continue;
      described.insert(is_gpu);
      for (const imports::Reading* reading : group.readings) hosts.insert(reading->host());
    }
  }
  if (rules.empty()) throw base::UsageError("the bid has no case with a time");
  contract.specification.hosts = hosts.size();
  contract.specification.tool = bid.only_tool();
  return contract;
}

}  // namespace portbench::accept
