#include "portbench/accept/acceptance.hpp"

#include <fmt/format.h>

namespace portbench::accept {
namespace {

struct Hosts {
  std::set<std::string_view> names;
  std::map<std::string_view, std::string_view> owners;  ///< the first host of each GPU's UUID
};

Hosts hosts_of(const Rule& rule, const Fleet& fleet) {
  Hosts hosts;
  for (const Reading& reading : fleet.readings()) {
    if (!rule.selects_host(reading)) continue;
    hosts.names.insert(reading.host());
    if (!reading.result->gpu_uuid.empty())
      hosts.owners.try_emplace(reading.result->gpu_uuid, reading.host());
  }
  // A host may have skipped all its cases, or ended before its first.
  const auto add = [&](const results::Result& run, const machine::Machine& node) {
    const CaseResult nothing{.host = node.host};
    if (rule.selects_host({&run, &node, &nothing})) hosts.names.insert(node.host);
  };
  for (const results::Result& run : fleet.runs()) {
    if (run.nodes.empty()) add(run, run.machine);
    for (const machine::Machine& node : run.nodes) add(run, node);
  }
  return hosts;
}

std::string missing_hosts(std::size_t found, std::size_t wanted) {
  return fmt::format("missing hosts: only {} of {} have reported", found, wanted);
}

/// What the rules have met so far.
struct Ledger {
  const Fleet& fleet;
  Acceptance acceptance;
  std::map<Names, Hosts> hosts;  ///< by the patterns with which a rule selects them
  Judged judged;
};

/// A specification has a rule for each case, so one that names an id must not look at all of them.
Readings candidates_for(const Rule& rule, const Fleet& fleet) {
  const std::optional<std::string> id = rule.only_id();
  if (!id) return results::pointers_to(fleet.readings());
  return fleet.named(fleet.named(*id).empty() ? rule.selection.at("id").front() : *id);
}

void weigh(const Reading& reading, const Rule& rule, const Hosts& hosts, DeviceVerdict& device) {
  device.host = reading.host();
  device.device = reading.device_name();
  device.number = reading.spec().device ? reading.spec().device : reading.result->mpi_rank;
  if (const std::optional<double> rate = value_of(reading, rule)) {
    device.runs.push_back(*rate);
    device.rate = rule.max && !rule.min ? std::max(device.rate, rate)
                                        : std::min(device.rate.value_or(*rate), *rate);
  }
  Names problems = breaches_of(reading, rule);
  if (const auto owner = hosts.owners.find(reading.result->gpu_uuid);
      owner != hosts.owners.end() && owner->second != reading.host())
    problems.push_back(
        fmt::format("its UUID is that of a GPU of {}, and a GPU counts once", owner->second));
  constexpr std::size_t most_problems = 12;
  for (std::string& problem : problems) {
    if (device.problems.size() < most_problems && !base::contains(device.problems, problem))
      device.problems.push_back(std::move(problem));
  }
}

/// The devices of one host, and then what it lacks.
std::vector<DeviceVerdict> devices_of(std::string_view host, const Readings& readings,
                                      const Rule& rule, const Hosts& hosts) {
  std::map<std::string, DeviceVerdict> by_key;
  for (const Reading* each : readings) weigh(*each, rule, hosts, by_key[each->device_key()]);
  auto devices = mapped(by_key, [](const auto& entry) { return entry.second; });
  std::ranges::stable_sort(devices, {}, &DeviceVerdict::number);
  const std::int64_t found = imports::count_devices(readings);
  if (found >= rule.devices.value_or(1)) return devices;
  std::string problem = "missing: no device has this case";
  if (rule.devices)
    problem = fmt::format("missing devices: {} of {} have this case", found, *rule.devices);
  if (std::ssize(readings) > found)
    problem += "; runs count as one device unless their files tell them apart";
  devices.push_back({.host = std::string(host), .problems = {problem}});
  return devices;
}

void summarise(RuleVerdict& verdict, const Rule& rule) {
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
  if (rule.max_spread && summary.spread() > *rule.max_spread + 1e-12)
    verdict.problems.push_back(fmt::format("the spread of {:.3g}% is over max_spread of {:g}%",
                                           100 * summary.spread(), 100 * *rule.max_spread));
}

/// Adds the rule's verdict on the readings of one case.
void judge_case(const Rule& rule, const Readings& readings, Ledger& ledger) {
  RuleVerdict& verdict = ledger.acceptance.verdicts.emplace_back(
      RuleVerdict{rule.name, "", {}, rule.counter, rule.by_best, rule.min, rule.min_unit});
  if (readings.empty()) verdict.problems = {"no case matches it"};
  if (readings.empty()) return;
  const Reading& first = *readings.front();
  const auto is_alike = [&](const Reading* other) { return other->spec().id == first.spec().id; };
  verdict.id = std::ranges::all_of(readings, is_alike) ? first.spec().id : first.key();
  const auto timed = std::ranges::find_if(
      readings, [](const Reading* each) { return each->result->seconds.has_value(); });
  verdict.unit = (timed == readings.end() ? first : **timed).result->merit();
  std::map<std::string_view, Readings> by_host;
  for (const Reading* reading : readings) {
    by_host[reading->host()].push_back(reading);
    ledger.judged.insert(reading);
    if (assumes_cache(*reading, rule))
      ledger.acceptance.notes = {
          "Some files do not give the cache's size, so their arrays are compared with " +
          base::format_bytes(results::large_cache_bytes) + "; cache_size in a rule sets another."};
  }
  const Names patterns = rule.selection.contains("host") ? rule.selection.at("host") : Names();
  if (!ledger.hosts.contains(patterns)) ledger.hosts[patterns] = hosts_of(rule, ledger.fleet);
  const Hosts& hosts = ledger.hosts[patterns];
  for (const std::string_view host : hosts.names)
    std::ranges::move(devices_of(host, by_host[host], rule, hosts), back_inserter(verdict.devices));
  if (std::ssize(hosts.names) < rule.hosts)
    verdict.problems.push_back(missing_hosts(hosts.names.size(), *rule.hosts));
  summarise(verdict, rule);
}

/// Holds the delivered runs of one case against the median of `bids`, if those have a value.
void hold_against_runs(const Readings& bids, double within, Rule rule, Readings delivered,
                       Ledger& ledger) {
  if (std::ranges::any_of(bids, [](const Reading* bid) { return !bid->injected_fault().empty(); }))
    throw UsageError("the reference was made with an injected fault");
  const Readings valued =
      filtered(bids, [&](auto* bid) { return value_of(*bid, rule).has_value(); });
  if (valued.empty()) return;
  const auto rates = mapped(valued, [&](const Reading* bid) { return *value_of(*bid, rule); });
  const Reading& first = *valued.front();
  rule.min = base::median(rates) * (1 - within);
  rule.min_unit = first.result->merit();
  rule.allows_cache = rule.allows_cache || first.spec().size != "auto" || first.fits_in_cache();
  std::erase_if(delivered, [&](const Reading* each) { return !rule.selects(*each); });
  judge_case(rule, delivered, ledger);
  RuleVerdict& verdict = ledger.acceptance.verdicts.back();
  verdict.unit = rule.min_unit;
  if (verdict.id.empty()) verdict.id = bids.front()->spec().id;
}

/// Only the rule's selection and statistic apply.
void hold_against(const Reference& reference, const Rule& given, Ledger& ledger) {
  const Rule whole{
      .name = fmt::format("{}within {:g}% of the reference",
                          given.name.empty() ? "" : given.name + ", ", 100 * reference.within),
      .selection = given.selection,
      .by_best = given.by_best,
      .cache_bytes = given.cache_bytes,
      .allows_cache = given.allows_cache};
  std::map<std::string, Readings> delivered;
  for (const Readings& runs : cases_of(whole, ledger.fleet)) delivered[runs.front()->key()] = runs;
  Rule on_any_host = whole;
  on_any_host.selection.erase("host");
  std::vector<RuleVerdict>& verdicts = ledger.acceptance.verdicts;
  const std::size_t before = verdicts.size();
  for (const Readings& bids : cases_of(on_any_host, reference.fleet)) {
    for (const RunGroup& group : split_unlike_runs(bids, whole, reference.within)) {
      Names counters = rate_counters(*group.readings.front()->result);
      counters.insert(counters.begin(), "");
      Rule rule = group.narrowed(whole);
      for (const std::string& counter : counters) {
        rule.counter = counter;
        hold_against_runs(group.readings, reference.within, rule, delivered[bids[0]->key()],
                          ledger);
      }
    }
  }
  if (verdicts.size() == before)
    verdicts.push_back({.rule = whole.name, .problems = {"no case of the reference matches it"}});
}

}  // namespace

std::vector<Readings> cases_of(const Rule& rule, const Fleet& fleet) {
  const auto is_selected = [&](const Reading* each) { return rule.selects(*each); };
  return results::grouped(filtered(candidates_for(rule, fleet), is_selected), &Reading::key);
}

Acceptance accept(const Specification& specification, const Fleet& fleet,
                  const std::optional<Reference>& reference) {
  Ledger ledger{fleet, {.name = specification.name}};
  for (const Rule& rule : specification.rules) {
    const auto cases = cases_of(rule, fleet);
    if (cases.empty()) judge_case(rule, {}, ledger);
    for (const Readings& readings : cases) judge_case(rule, readings, ledger);
    if (reference && rule.counter.empty()) hold_against(*reference, rule, ledger);
  }
  if (reference && specification.rules.empty()) hold_against(*reference, {}, ledger);

  Acceptance acceptance = std::move(ledger.acceptance);
  account_for_the_rest(specification, fleet, reference, ledger.judged, acceptance);
  if (acceptance.hosts < specification.hosts)
    acceptance.verdicts.push_back(
        {.rule = "hosts", .problems = {missing_hosts(acceptance.hosts, specification.hosts)}});
  return acceptance;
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
