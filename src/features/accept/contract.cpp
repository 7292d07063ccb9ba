#include <fmt/format.h>
#include <cmath>
#include <utility>

#include "portbench/accept/acceptance.hpp"
#include "portbench/accept/bid_cases.hpp"
#include "portbench/accept/bid_conditions.hpp"
#include "portbench/accept/contract.hpp"
#include "portbench/import/hardware.hpp"

namespace portbench::accept {
namespace {

void require_sound(const Fleet& bid) {
  const auto refuse = [](const std::string& why) {
    throw UsageError("the bid could pass no specification: " + why);
  };
  if (!bid.damaged().empty()) refuse(bid.damaged().front().line());
  if (!bid.incomplete().empty()) refuse(bid.incomplete().front().line());
  for (const Reading& reading : bid.readings()) {
    if (reading.result->has_failed())
      refuse(fmt::format("{} on {}: {}: {}", reading.spec().id, reading.host(),
                         results::name_of(reading.result->status), reading.result->reason));
    if (!reading.injected_fault().empty()) refuse("it was made with an injected fault");
  }
}

/// Writes the rules of one bid.
class Drafting {
 public:
  Drafting(const Fleet& bid, const Terms& terms)
      : bid_(bid), terms_(terms), usual_(usual_cases(bid, contract.notes)) {}

  void add_case(const Readings& all, const Rule& wanted) {
    const Reading& first = *all.front();
    const auto usual = usual_.find(first.key());
    if (usual == usual_.end() && !terms_.takes_all && terms_.only.empty()) return;
    is_usual_ = usual != usual_.end();
    aspect_ = is_usual_ ? usual->second : "";
    const Rule whole = selecting(all, wanted);
    const Readings readings = whole.per == Rule::Per::node ? sums_.of(all) : all;
    for (const RunGroup& group : split_unlike_runs(readings, whole, terms_.within)) {
      Rule rule = whole;
      rule.name += group.name;
      for (const auto& [axis, values] : group.selection) rule.selection[axis] = values;
      add_rules(rule, group.readings);
    }
  }

  /// For after the bid has met its rules: a GPU that it left idle is a part of the bid too.
  void require_idle_gpus() {
    for (const auto& [place, count] : gpu_counts_)
      contract.specification.rules[place].devices = count;
    if (!gpu_counts_.empty())
      contract.notes.push_back(
          fmt::format("the bid measured only some of its {} GPUs, and the rules require all",
                      gpu_counts_.begin()->second));
  }

  Contract contract;

 private:
  Rule selecting(const Readings& readings, const Rule& wanted) const {
    const Reading& reading = *readings.front();
    const CaseResult& first = *reading.result;
    // STREAM and its kin report their best run, and the time of that alone has all its digits.
    Rule rule{.name = aspect_.empty() ? title_of(first)
                                      : fmt::format("{} ({})", aspect_, first.spec.kernel),
              .selection = {{"id", {as_pattern(reading.key())}}},
              .by_best = terms_.keeps_statistic
                             ? wanted.by_best
                             : !first.stands_for.empty() && first.about.array_bytes,
              .cache_bytes = wanted.cache_bytes,
              .tool = has_one_tool_ ? "" : reading.tool(),
              .allows_cache = wanted.allows_cache};
    if (wanted.selection.contains("host")) rule.selection["host"] = wanted.selection.at("host");
    if (aspect_.starts_with("CPU")) rule.per = Rule::Per::node;
    if (bid_.is_job(reading.host()) && first.about.family == bench::system_family)
      rule.per = Rule::Per::job;
    return rule;
  }

  /// The median less its margin. Only a case that was asked for may have a worse run, which then
  /// sets the limit.
  std::optional<double> least_value(const Readings& readings, const Rule& rule) {
    const auto value = [&](const Reading* each) { return value_of(*each, rule).value_or(0); };
    const Reading& worst = *std::ranges::min(readings, {}, value);
    if (value(&worst) <= 0) return std::nullopt;
    const double middle = base::median(mapped(readings, value));
    const double margin = std::max(terms_.within, imports::least_margin(worst));
    if (value(&worst) >= middle * (1 - margin)) return middle * (1 - margin);
    const std::string text =
        fmt::format("{}: the bid's own {} is {:.1f}% below its median", rule.name, worst.place(),
                    100 * (1 - value(&worst) / middle));
    if (is_usual_) throw UsageError(text + "; ask for a sound bid, or raise --within");
    contract.notes.push_back(text + ", and sets the limit");
    return value(&worst);
  }

  void add_limit(const Readings& readings, double least, Rule& rule) {
    const CaseResult& first = *readings.front()->result;
    rule.min_unit = first.merit();
    if (rule.min_unit == Merit::runs_per_second)
      rule.max_seconds = 1 / least;
    else if (first.latency_seconds())
      rule.max_latency_seconds = 1 / least;
    else
      rule.min = least;
    add_counts(readings, rule);
    add_implied_cache(readings, rule);
    if (!aspect_.ends_with("bandwidth") || std::exchange(has_spread_, true)) return;
    const auto own =
        base::Summary::of(mapped(readings, [&](auto* each) { return *value_of(*each, rule); }));
    rule.max_spread = std::ceil(100 * std::max({terms_.within, own.spread(), 0.05}) - 1e-9) / 100;
  }

  /// A diagnostic must pass, and a site's figure of a known direction gets a limit.
  bool add_without_time(const Readings& readings, Rule& rule) {
    const CaseResult& first = *readings.front()->result;
    if (first.about.family != bench::diagnostic_family && first.about.family != bench::site_family)
      return false;
    rule.devices = devices_on_each_host(readings);
    if (!first.metrics.contains("value")) return true;
    rule.counter = "value";
    rule.counter_unit = first.unit_of("value");
    const double middle = base::median(
        mapped(readings, [&](auto* each) { return value_of(*each, rule).value_or(0); }));
    const base::Better better = first.unit_of("value").better;
    if (better == base::Better::lower && middle >= 0) rule.max = middle * (1 + terms_.within);
    if (better == base::Better::higher) rule.min = least_value(readings, rule);
    if (rule.limits_a_figure()) return true;
    rule.min = middle - std::abs(middle) * terms_.within;
    rule.max = middle + std::abs(middle) * terms_.within;
    contract.notes.push_back(
        rule.name + ": its unit does not say which way is better, so it has a limit on each side");
    return true;
  }

  void add_rules(const Rule& bare, const Readings& readings) {
    const Reading& first = *readings.front();
    for (const Reading* reading : is_usual_ ? readings : Readings()) {
      if (!reading->idle_cores().empty())
        throw UsageError(
            fmt::format("the bid ran {} on only {}; check OMP_NUM_THREADS and the affinity mask",
                        bare.name, reading->idle_cores()));
    }
    Rule rule = bare;
    if (const std::optional<double> least = least_value(readings, rule)) {
      add_limit(readings, *least, rule);
    } else if (!add_without_time(readings, rule)) {
      return contract.notes.push_back(rule.name + ": it has no time, and gets no rule");
    }
    std::vector<Rule>& rules = contract.specification.rules;
    if (first.spec().device && described_.insert("GPU " + first.tool()).second)
      add_gpu_facts(readings, rule);
    if (!first.spec().device && !first.result->device_model.empty() &&
        described_.insert("GPU " + first.tool()).second)
      rule.models = model_patterns(readings);
    if (described_.insert(first.tool()).second) add_host_facts(readings, rule);
    const std::int64_t present = gpus_in_each_host(readings);
    if (aspect_.starts_with("GPU") && present > rule.devices) gpu_counts_[rules.size()] = present;
    rules.push_back(std::move(rule));
    for (const std::string& counter : rate_counters(*first.result)) {
      Rule counted = bare;
      counted.counter = counter;
      counted.min = least_value(readings, counted);
      if (counted.min) rules.push_back(std::move(counted));
    }
  }

  const Fleet& bid_;
  const Terms& terms_;
  std::map<std::string, std::string> usual_;
  bool has_one_tool_ = !bid_.only_tool().empty();
  WholeNodes sums_;
  std::set<std::string> described_;  ///< The facts of each tool's hosts and GPUs stand once.
  std::map<std::size_t, std::int64_t> gpu_counts_;  ///< by the rule's place
  bool has_spread_ = false;
  // Of the case at hand.
  bool is_usual_ = false;
  std::string aspect_;
};

/// By reading the text back, so that what is promised holds for the file itself.
void require_passed_by(const Fleet& bid, const Specification& specification) {
  const Acceptance acceptance =
      accept(parse_specification(specification_text(specification, ""), "the specification"), bid);
  for (const RuleVerdict& verdict : acceptance.verdicts) {
    for (const DeviceVerdict& device : verdict.devices) {
      if (device.problems.empty()) continue;
      throw UsageError(
          fmt::format("the bid's hosts are not alike ({}, {}: {}); give the files of one of them",
                      verdict.rule, device.name(), device.problems.front()));
    }
  }
}

}  // namespace

Contract contract_from(const Fleet& bid, const Terms& terms) {
  require_sound(bid);
  Drafting drafting(bid, terms);
  for (const Rule& wanted : terms.only.empty() ? std::vector<Rule>(1) : terms.only) {
    Rule on_any_host = wanted;
    on_any_host.selection.erase("host");
    std::vector<Readings> cases = cases_of(on_any_host, bid);
    if (cases.empty() && !wanted.name.empty())
      throw UsageError("no case of the bid matches " + wanted.name);
    // The first rule has the facts and the spread, which say most on a GPU.
    std::ranges::stable_partition(cases, [](const Readings& readings) {
      return readings.front()->spec().device.has_value();
    });
    for (const Readings& readings : cases) drafting.add_case(readings, wanted);
  }
  Specification& specification = drafting.contract.specification;
  if (specification.rules.empty())
    throw UsageError("the bid has no case with a steady time; --all takes noisy ones too");
  specification.name =
      fmt::format("Within {:g}% of {}", 100 * terms.within, bid.runs().front().machine.label);
  specification.hosts = bid.nodes().size();
  specification.tool = bid.only_tool();
  require_passed_by(bid, specification);
  drafting.require_idle_gpus();
  return drafting.contract;
}

}  // namespace portbench::accept
