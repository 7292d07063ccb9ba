#include "portbench/accept/acceptance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "portbench/accept/evidence.hpp"
#include "portbench/accept/unlike_runs.hpp"
#include "portbench/base/errors.hpp"
#include "portbench/base/statistics.hpp"
#include "portbench/base/text.hpp"
#include "portbench/base/units.hpp"

namespace portbench::accept {
namespace {

struct Hosts {
  std::set<std::string_view> names;
  std::map<std::string_view, std::string_view> owners;  ///< the first host of each GPU's UUID
};

Hosts hosts_of(const Rule& rule, const imports::Fleet& fleet) {
  Hosts hosts;
  for (const imports::Reading& reading : fleet.readings()) {
    if (!rule.selects_host(reading)) continue;
    hosts.names.insert(reading.host());
    if (!reading.result->gpu_uuid.empty())
      hosts.owners.try_emplace(reading.result->gpu_uuid, reading.host());
  }
  // A host may have skipped all its cases, or ended before its first.
  const auto add = [&](const results::Result& run, const machine::Machine& node) {
    const results::CaseResult nothing{.host = node.host};
    if (rule.selects_host({&run, &node, &nothing})) hosts.names.insert(node.host);
  };
  for (const results::Result& run : fleet.runs()) {
    if (run.nodes.empty()) add(run, run.machine);
    for (const machine::Machine& node : run.nodes) add(run, node);
  }
  return hosts;
}

/// What the rules have met so far.
struct Ledger {
  /// By the hosts that a rule selects.
  std::map<std::vector<std::string>, Hosts> hosts;
  std::unordered_set<const imports::Reading*> judged;
  std::set<std::string> notes;
};

/// A specification has a rule for each case, so one that names an id must not look at all of them.
imports::Readings candidates_for(const Rule& rule, const imports::Fleet& fleet) {
  const auto ids = rule.selection.find("id");
  std::string plain;
  bool is_plain = ids != rule.selection.end() && ids->second.size() == 1;
  for (std::string_view rest = is_plain ? std::string_view(ids->second.front()) : ""; !rest.empty();
       rest.remove_prefix(1)) {
    is_plain = is_plain && rest.find_first_of("*?[") != 0;
    if (rest.size() > 1 && rest.front() == '\\') rest.remove_prefix(1);
    plain += rest.front();
  }
  if (is_plain && !fleet.named(plain).empty()) return fleet.named(plain);
  if (is_plain) return fleet.named(ids->second.front());
  imports::Readings all;
  for (const imports::Reading& reading : fleet.readings()) all.push_back(&reading);
  return all;
}

class Judge {
 public:
  Judge(const Rule& rule, const imports::Fleet& fleet, Ledger& ledger)
      : rule_(rule), ledger_(ledger) {
    const auto named = rule.selection.find("host");
    const auto [known, is_new] = ledger.hosts.try_emplace(
        named == rule.selection.end() ? std::vector<std::string>() : named->second);
    if (is_new) known->second = hosts_of(rule, fleet);
    hosts_ = &known->second;
  }

  RuleVerdict verdict(const imports::Readings& readings) {
    RuleVerdict verdict{.rule = rule_.name,
                        .counter = rule_.counter,
                        .by_best = rule_.by_best,
                        .required = rule_.min,
                        .required_unit = rule_.min_unit};
    if (readings.empty()) {
      verdict.problems.emplace_back("no case matches it");
      return verdict;
    }
    const imports::Reading& first = *readings.front();
    const auto is_alike = [&](const imports::Reading* other) {
      return other->spec().id == first.spec().id;
    };
    verdict.id = std::ranges::all_of(readings, is_alike) ? first.spec().id : first.key();
    const auto timed = std::ranges::find_if(
        readings, [](const imports::Reading* each) { return each->result->seconds.has_value(); });
    verdict.unit = (timed == readings.end() ? first : **timed).result->merit();
    std::map<std::string_view, imports::Readings> by_host;
    for (const imports::Reading* reading : readings) by_host[reading->host()].push_back(reading);
    for (const std::string_view host : hosts_->names)
      add_host(host, by_host[host], verdict.devices);
    if (std::ssize(hosts_->names) < rule_.hosts)
      verdict.problems.push_back(fmt::format("missing hosts: only {} of {} have reported",
                                             hosts_->names.size(), *rule_.hosts));
    summarise(verdict);
    return verdict;
  }

 private:
  void add_host(std::string_view host, const imports::Readings& readings,
                std::vector<DeviceVerdict>& all) {
    std::map<std::string, DeviceVerdict> devices;
    for (const imports::Reading* reading : readings)
      weigh(*reading, devices[reading->device_key()]);
    const auto first = std::ssize(all);
    for (auto& entry : devices) all.push_back(std::move(entry.second));
    std::ranges::stable_sort(all.begin() + first, all.end(), {}, &DeviceVerdict::number);
    const std::int64_t found = imports::count_devices(readings);
    if (found >= rule_.devices.value_or(1)) return;
    std::string problem = rule_.devices ? fmt::format("missing devices: {} of {} have this case",
                                                      found, *rule_.devices)
                                        : "missing: no device has this case";
    if (std::ssize(readings) > found)
      problem += "; runs count as one device unless their files tell them apart";
    all.push_back({.host = std::string(host), .problems = {problem}});
  }

  void weigh(const imports::Reading& reading, DeviceVerdict& device) {
    ledger_.judged.insert(&reading);
    device.host = reading.host();
    device.device = reading.device_name();
    device.number = reading.spec().device ? reading.spec().device : reading.result->mpi_rank;
    if (const std::optional<double> rate = value_of(reading, rule_)) {
      device.runs.push_back(*rate);
      const bool highest_is_worst = rule_.max && !rule_.min;
      if (!device.rate || (highest_is_worst ? rate > device.rate : rate < device.rate))
        device.rate = rate;
    }
    std::vector<std::string> problems = breaches_of(reading, rule_);
    if (const auto owner = hosts_->owners.find(reading.result->gpu_uuid);
        owner != hosts_->owners.end() && owner->second != reading.host())
      problems.push_back(
          fmt::format("its UUID is that of a GPU of {}, and a GPU counts once", owner->second));
    constexpr std::size_t most_problems = 12;
    for (std::string& problem : problems) {
      if (device.problems.size() < most_problems && !base::contains(device.problems, problem))
        device.problems.push_back(std::move(problem));
    }
    if (assumes_cache(reading, rule_)) {
      ledger_.notes.insert(
          fmt::format("Some files do not give the cache's size, so their arrays are compared with "
                      "{}; cache_size in a rule sets another.",
                      base::format_bytes(results::large_cache_bytes)));
    }
  }

  void summarise(RuleVerdict& verdict) const {
    std::vector<double> rates;
    for (const DeviceVerdict& device : verdict.devices) {
      if (device.rate) rates.push_back(*device.rate);
    }
    if (rates.empty()) return;
    const base::Summary& summary = verdict.summary.emplace(base::Summary::of(rates));
    for (DeviceVerdict& device : verdict.devices) {
      const double off = device.rate.value_or(summary.median) / summary.median - 1;
      if (std::abs(off) > imports::outlier_share) device.off_median = off;
    }
    if (rule_.max_spread && summary.spread() > *rule_.max_spread + 1e-12)
      verdict.problems.push_back(fmt::format("the spread of {:.3g}% is over max_spread of {:g}%",
                                             100 * summary.spread(), 100 * *rule_.max_spread));
  }

  const Rule& rule_;
  Ledger& ledger_;
  const Hosts* hosts_;
};

/// Holds the delivered runs of one case against the median of `bids`. False if those have no value.
bool hold_against_runs(const imports::Readings& bids, double within, Rule& rule, Judge& judge,
                       imports::Readings delivered, Acceptance& acceptance) {
  std::vector<double> rates;
  const imports::Reading* timed = nullptr;
  for (const imports::Reading* bid : bids) {
    if (!bid->injected_fault().empty())
      throw base::UsageError("the reference was made with an injected fault");
    const std::optional<double> rate = value_of(*bid, rule);
    if (rate) rates.push_back(*rate);
    if (rate && timed == nullptr) timed = bid;
  }
  if (timed == nullptr) return false;
  rule.min = base::median(rates) * (1 - within);
  rule.min_unit = timed->result->merit();
  rule.allows_cache = rule.allows_cache || timed->spec().size != "auto" || timed->fits_in_cache();
  std::erase_if(delivered, [&](const imports::Reading* each) { return !rule.selects(*each); });
  RuleVerdict& verdict = acceptance.verdicts.emplace_back(judge.verdict(delivered));
  verdict.unit = rule.min_unit;
  if (verdict.id.empty()) verdict.id = bids.front()->spec().id;
  return true;
}

/// Only the rule's selection and statistic apply.
void hold_against(const Reference& reference, const Rule& given, const imports::Fleet& fleet,
                  Acceptance& acceptance, Ledger& ledger) {
  const Rule whole{
      .name = fmt::format("{}within {:g}% of the reference",
                          given.name.empty() ? "" : given.name + ", ", 100 * reference.within),
      .selection = given.selection,
      .by_best = given.by_best,
      .cache_bytes = given.cache_bytes,
      .allows_cache = given.allows_cache};
  Rule rule = whole;
  Judge judge(rule, fleet, ledger);
  std::map<std::string, imports::Readings> delivered;
  for (auto& [key, readings] : cases_of(whole, fleet)) delivered[key] = std::move(readings);
  Rule on_any_host = whole;
  on_any_host.selection.erase("host");
  bool any = false;
  for (const auto& [key, bids] : cases_of(on_any_host, reference.fleet)) {
    for (const RunGroup& group : split_unlike_runs(bids, whole, reference.within)) {
      std::vector<std::string> counters = rate_counters(*group.readings.front()->result);
      counters.insert(counters.begin(), "");
      for (const std::string& counter : counters) {
        rule = group.narrowed(whole);
        rule.counter = counter;
        any = hold_against_runs(group.readings, reference.within, rule, judge, delivered[key],
                                acceptance) ||
              any;
      }
    }
  }
  if (!any)
    acceptance.verdicts.push_back(
        {.rule = whole.name, .problems = {"no case of the reference matches it"}});
}

}  // namespace

bool RuleVerdict::passed() const {
  return problems.empty() && std::ranges::all_of(devices, &DeviceVerdict::passed);
}

std::vector<std::pair<std::string, imports::Readings>> cases_of(const Rule& rule,
                                                                const imports::Fleet& fleet) {
  std::vector<std::pair<std::string, imports::Readings>> cases;
  std::map<std::string, std::size_t> places;
  for (const imports::Reading* candidate : candidates_for(rule, fleet)) {
    const imports::Reading& reading = *candidate;
    if (!rule.selects(reading)) continue;
    const auto [place, is_new] = places.try_emplace(reading.key(), cases.size());
    if (is_new) cases.emplace_back(place->first, imports::Readings{});
    cases[place->second].second.push_back(&reading);
  }
  return cases;
}

Acceptance accept(const Specification& specification, const imports::Fleet& fleet,
                  const std::optional<Reference>& reference) {
  Acceptance acceptance{.name = specification.name};
  Ledger ledger;
  for (const Rule& rule : specification.rules) {
    Judge judge(rule, fleet, ledger);
    const auto cases = cases_of(rule, fleet);
    if (cases.empty()) acceptance.verdicts.push_back(judge.verdict({}));
    for (const auto& entry : cases) acceptance.verdicts.push_back(judge.verdict(entry.second));
    if (reference && rule.counter.empty())
      hold_against(*reference, rule, fleet, acceptance, ledger);
  }
  if (reference && specification.rules.empty())
    hold_against(*reference, {}, fleet, acceptance, ledger);

  acceptance.notes.assign(ledger.notes.begin(), ledger.notes.end());
  account_for_tools(reference ? reference->fleet.only_tool() : specification.tool, ledger.judged,
                    acceptance);
  account_for_the_rest(fleet,
                       specification.rules.empty() ? std::vector<Rule>(1) : specification.rules,
                       ledger.judged, acceptance);
  if (reference) account_for_reference(reference->fleet, acceptance);
  if (acceptance.hosts < specification.hosts) {
    acceptance.verdicts.push_back(
        {.rule = "hosts",
         .problems = {fmt::format("missing hosts: only {} of {} have reported", acceptance.hosts,
                                  specification.hosts)}});
  }
  return acceptance;
}

}  // namespace portbench::accept
