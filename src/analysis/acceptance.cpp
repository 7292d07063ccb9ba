#include "portbench/analysis/acceptance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "portbench/analysis/statistics.hpp"
#include "portbench/bench/errors.hpp"
#include "portbench/bench/text.hpp"

namespace portbench::analysis {
namespace {

using results::Status;
using Readings = std::vector<const Reading*>;

/// For a file that does not say. Few devices have more.
constexpr std::int64_t large_cache_bytes = std::int64_t{256} << 20U;

bool has_failed(const Reading& reading) {
  return reading.result->status == Status::wrong || reading.result->status == Status::error;
}

std::optional<double> rate_of(const Reading& reading, bool by_best) {
  const auto& seconds = reading.result->seconds;
  if (!seconds || has_failed(reading) || seconds->best <= 0 || seconds->median <= 0)
    return std::nullopt;
  return work_of(*reading.result) / (by_best ? seconds->best : seconds->median);
}

std::optional<std::int64_t> cache_of(const Reading& reading) {
  if (!reading.spec().device) return reading.node->cpu.cache_bytes;
  const machine::Gpu* const gpu = reading.gpu();
  return gpu != nullptr && gpu->cache_bytes > 0 ? std::optional(gpu->cache_bytes) : std::nullopt;
}

/// Another tool's case counts as the case of ours that measures the same, and the reverse.
const std::string& key_of(const results::CaseResult& result) {
  return result.stands_for.empty() ? result.spec.id : result.stands_for;
}

/// In the order of their first readings.
std::vector<std::pair<std::string, Readings>> cases_of(const Rule& rule, const Fleet& fleet) {
  std::vector<std::pair<std::string, Readings>> cases;
  std::map<std::string, std::size_t> places;
  for (const Reading& reading : fleet.readings()) {
    if (!rule.selects(reading)) continue;
    const auto [place, is_new] = places.try_emplace(key_of(*reading.result), cases.size());
    if (is_new) cases.emplace_back(place->first, Readings{});
    cases[place->second].second.push_back(&reading);
  }
  return cases;
}

class Judge {
 public:
  Judge(const Rule& rule, const Fleet& fleet, std::set<std::string>& notes)
      : rule_(rule), notes_(notes) {
    for (const Reading& reading : fleet.readings()) {
      if (rule.selects_host(reading)) hosts_.insert(reading.host());
    }
    for (const results::Result& run : fleet.runs()) {  // a run may have ended before its first case
      const results::CaseResult nothing{.host = run.machine.host};
      if (run.cases.empty() && rule.selects_host({&run, &run.machine, &nothing}))
        hosts_.insert(run.machine.host);
    }
  }

  RuleVerdict verdict(const Readings& readings) {
    RuleVerdict verdict{.rule = rule_.name, .by_best = rule_.by_best, .required = rule_.min};
    if (readings.empty()) {
      verdict.problems.emplace_back("no case matches it");
      return verdict;
    }
    verdict.id = readings.front()->spec().id;
    verdict.unit = readings.front()->result->merit();
    std::map<std::string_view, std::map<std::string, DeviceVerdict>> by_host;
    for (const Reading* reading : readings)
      weigh(*reading, by_host[reading->host()][reading->device_key()]);
    for (const std::string_view host : hosts_) {
      const auto found = static_cast<std::int64_t>(by_host[host].size());
      const auto first = std::ssize(verdict.devices);
      for (auto& entry : by_host[host]) verdict.devices.push_back(std::move(entry.second));
      std::ranges::stable_sort(verdict.devices.begin() + first, verdict.devices.end(), {},
                               &DeviceVerdict::number);
      if (found >= rule_.devices.value_or(1)) continue;
      verdict.devices.push_back(
          {.host = std::string(host),
           .problems = {rule_.devices ? fmt::format("missing devices: {} of {} have this case",
                                                    found, *rule_.devices)
                                      : "missing: no device has this case"}});
    }
    if (std::ssize(hosts_) < rule_.hosts)
      verdict.problems.push_back(
          fmt::format("missing hosts: there are {} of {}", hosts_.size(), *rule_.hosts));
    summarise(verdict);
    return verdict;
  }

 private:
  void weigh(const Reading& reading, DeviceVerdict& device) {
    device.host = reading.host();
    device.device = reading.device_name();
    device.number = reading.spec().device ? reading.spec().device : reading.result->mpi_rank;
    const std::optional<double> rate = rate_of(reading, rule_.by_best);
    if (rate) device.rate = std::min(*rate, device.rate.value_or(*rate));
    std::vector<std::string> problems{reading.injected_fault().empty()
                                          ? ""
                                          : "made with the injected fault " +
                                                reading.injected_fault()};
    if (rate) {
      problems.insert(problems.end(),
                      {shortfall(reading, *rate), few_samples(reading), small_arrays(reading),
                       rule_.together && !reading.run->run.is_together()
                           ? "it ran alone; use --together or --mpi"
                           : ""});
    } else {
      problems.push_back(has_failed(reading) ? results::name_of(reading.result->status) + ": " +
                                                   reading.result->reason
                                             : "it has no time");
    }
    for (std::string& problem : problems) {
      if (!problem.empty() && !bench::contains(device.problems, problem))
        device.problems.push_back(std::move(problem));
    }
  }

  std::string shortfall(const Reading& reading, double rate) const {
    const Unit unit = reading.result->merit();
    if (rule_.min_share_of_peak) {
      const auto& share = reading.result->fraction_of_peak;
      if (!share) return "its share of the peak is unknown";
      const double reached = *share * rate / *rate_of(reading, false);
      if (reached < *rule_.min_share_of_peak)
        return fmt::format("{:.1f}% of the peak is below {:g}%", 100 * reached,
                           100 * *rule_.min_share_of_peak);
    }
    if (!rule_.min) return {};
    if (reading.result->work(rule_.min_unit) == 0) {
      return fmt::format("its {} cannot be held against {}", rate_text(rate, unit),
                         rate_text(*rule_.min, rule_.min_unit));
    }
    rate *= reading.result->work(rule_.min_unit) / work_of(*reading.result);
    // A time and its rate are each rounded, and exactly the minimum passes.
    return rate < *rule_.min * (1 - 1e-12)
               ? fmt::format("{} is below {}", rate_text(rate, rule_.min_unit),
                             rate_text(*rule_.min, rule_.min_unit))
               : "";
  }

  std::string few_samples(const Reading& reading) const {
    const std::int64_t samples = reading.result->seconds->sample_count();
    return samples < rule_.min_samples
               ? fmt::format("{} samples are under min_samples of {}", samples, *rule_.min_samples)
               : "";
  }

  std::string small_arrays(const Reading& reading) {
    if (!rule_.min_cache_multiple) return {};
    const std::optional<std::int64_t> known =
        cache_of(reading) ? cache_of(reading) : rule_.cache_bytes;
    if (!known) {
      notes_.insert(
          fmt::format("{}: some files do not give the cache's size, so their arrays are held "
                      "against {}; set cache_size in the rule.",
                      rule_.name, bench::format_bytes(large_cache_bytes)));
    }
    const std::int64_t cache = known.value_or(large_cache_bytes);
    const std::int64_t array = reading.result->about.array_bytes.value_or(0);
    const double multiple = static_cast<double>(array) / static_cast<double>(cache);
    if (multiple >= *rule_.min_cache_multiple) return {};
    return fmt::format("an array is {:.3g} times the {} cache, under min_cache_multiple of {:g}",
                       multiple, bench::format_bytes(cache), *rule_.min_cache_multiple);
  }

  void summarise(RuleVerdict& verdict) const {
    std::vector<double> rates;
    for (const DeviceVerdict& device : verdict.devices) {
      if (device.rate) rates.push_back(*device.rate);
    }
    if (rates.empty()) return;
    const Summary& summary = verdict.summary.emplace(Summary::of(rates));
    for (DeviceVerdict& device : verdict.devices) {
      const double off = device.rate.value_or(summary.median) / summary.median - 1;
      if (std::abs(off) > outlier_share) device.off_median = off;
    }
    if (rule_.max_spread && summary.spread() > *rule_.max_spread + 1e-12)
      verdict.problems.push_back(fmt::format("the spread of {:.3g}% is over max_spread of {:g}%",
                                             100 * summary.spread(), 100 * *rule_.max_spread));
  }

  const Rule& rule_;
  std::set<std::string>& notes_;
  std::set<std::string_view> hosts_;
};

/// Only the rule's selection and statistic apply.
void hold_against(const Reference& reference, const Rule& given, const Fleet& fleet,
                  Acceptance& acceptance, std::set<std::string>& notes) {
  Rule rule{
      .name = fmt::format("{}within {:g}% of the reference",
                          given.name.empty() ? "" : given.name + ", ", 100 * reference.within),
      .selection = given.selection,
      .by_best = given.by_best};
  Judge judge(rule, fleet, notes);
  std::map<std::string, Readings> delivered;
  for (auto& [key, readings] : cases_of(rule, fleet)) delivered[key] = std::move(readings);
  Rule on_any_host = rule;
  on_any_host.selection.erase("host");
  bool any = false;
  for (const auto& [key, bids] : cases_of(on_any_host, reference.fleet)) {
    std::vector<double> rates;
    for (const Reading* bid : bids) {
      if (!bid->injected_fault().empty())
        throw bench::UsageError("the reference was made with an injected fault");
      if (const auto rate = rate_of(*bid, rule.by_best)) rates.push_back(*rate);
    }
    if (rates.empty()) continue;
    any = true;
    rule.min = median(rates) * (1 - reference.within);
    rule.min_unit = bids.front()->result->merit();
    RuleVerdict& verdict = acceptance.verdicts.emplace_back(judge.verdict(delivered[key]));
    verdict.unit = rule.min_unit;
    if (verdict.id.empty()) verdict.id = bids.front()->spec().id;
  }
  if (!any)
    acceptance.verdicts.push_back(
        {.rule = rule.name, .problems = {"no case of the reference matches it"}});
}

}  // namespace

Summary Summary::of(const std::vector<double>& rates) {
  return {std::ranges::min(rates), analysis::mean(rates), std::ranges::max(rates),
          analysis::median(rates)};
}

bool RuleVerdict::passed() const {
  return problems.empty() && std::ranges::all_of(devices, &DeviceVerdict::passed);
}

bool Acceptance::passed() const {
  return failures.empty() && std::ranges::all_of(verdicts, &RuleVerdict::passed);
}

Acceptance accept(const Specification& specification, const Fleet& fleet,
                  const std::optional<Reference>& reference) {
  Acceptance acceptance{.name = specification.name, .complete = fleet.incomplete().empty()};
  std::set<std::string> notes;
  for (const Rule& rule : specification.rules) {
    Judge judge(rule, fleet, notes);
    const auto cases = cases_of(rule, fleet);
    if (cases.empty()) acceptance.verdicts.push_back(judge.verdict({}));
    for (const auto& entry : cases) acceptance.verdicts.push_back(judge.verdict(entry.second));
    if (reference) hold_against(*reference, rule, fleet, acceptance, notes);
  }
  if (reference && specification.rules.empty())
    hold_against(*reference, {}, fleet, acceptance, notes);

  std::set<std::string_view> hosts;
  for (const Reading& reading : fleet.readings()) {
    hosts.insert(reading.host());
    if (has_failed(reading)) acceptance.failures.push_back(reading);
  }
  acceptance.hosts = hosts.size();
  acceptance.notes.assign(notes.begin(), notes.end());
  for (const std::string& file : fleet.incomplete())
    acceptance.notes.push_back(file + " holds an incomplete run.");
  return acceptance;
}

std::string rate_text(double rate, Unit unit) {
  const auto digits = [](double value) {
    return fmt::format("{:.{}f}", value, value < 9.995 ? 3 : (value < 99.95 ? 2 : 1));
  };
  if (unit == Unit::bytes_per_second) return digits(rate / 1e9) + " GB/s";
  if (unit == Unit::flops_per_second) return digits(rate / 1e9) + " GFLOP/s";
  if (unit == Unit::runs_per_second) return digits(rate) + " runs/s";
  if (rate < 1e6) return digits(rate / 1e3) + " k items/s";
  return rate < 1e9 ? digits(rate / 1e6) + " M items/s" : digits(rate / 1e9) + " G items/s";
}

}  // namespace portbench::analysis
