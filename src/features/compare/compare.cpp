#include "portbench/compare/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "portbench/base/errors.hpp"
#include "portbench/base/statistics.hpp"
#include "portbench/base/text.hpp"
#include "portbench/import/columns.hpp"
#include "portbench/import/fleet.hpp"
#include "portbench/results/differences.hpp"

namespace portbench::compare {
namespace {

using results::CaseResult;
using results::Status;
using Runs = std::vector<const CaseResult*>;

/// One side's runs of a case, by their device.
using Side = std::map<std::optional<int>, Runs>;

/// However wild some samples or processes are, a side's median is trusted to within this factor.
constexpr double widest_factor = 2;

/// The rates that a benchmark of Google Benchmark reports, by name.
std::map<std::string, double> rates_of(const CaseResult& run) {
  std::map<std::string, double> rates;
  if (!run.iterations || !run.seconds || run.seconds->median <= 0) return rates;
  if (const auto rate = run.bytes_per_second()) rates["bytes_per_second"] = *rate;
  if (const auto rate = run.items_per_second()) rates["items_per_second"] = *rate;
  for (const auto& [name, value] : run.metrics) {
    if (value > 0 && imports::names_a_rate(name)) rates[name] = value;
  }
  return rates;
}

/// The logarithms of one side's times.
struct Evidence {
  std::vector<double> medians;  ///< one a process
  double lowest = HUGE_VAL;     ///< with `highest`, spans these and the intervals of their samples
  double highest = -HUGE_VAL;
  bool is_rescaled = false;

  /// Times are scaled to the work of `reference`: by `rate` if one is named, and else where an
  /// `auto` size differs between machines.
  Evidence(const Runs& runs, const CaseResult& reference, const std::string& rate = "") {
    std::set<std::pair<results::Samples, double>> seen;  // a copy of a file is no more evidence
    for (const CaseResult* run : runs) {
      if (!run->seconds || run->seconds->median <= 0) continue;
      const results::Timing& timing = *run->seconds;
      results::Samples processes = timing.samples;
      std::erase_if(processes, [](const auto& samples) { return samples.empty(); });
      if (processes.empty()) processes = {{timing.median}};
      const bool differs = run->spec.extents != reference.spec.extents;
      is_rescaled = is_rescaled || differs;
      double scale = differs ? results::work_of(reference) / results::work_of(*run) : 1;
      if (!rate.empty())
        scale = rates_of(reference).at(rate) * reference.seconds->median /
                (rates_of(*run).at(rate) * timing.median);
      if (!seen.emplace(processes, scale).second) continue;
      for (std::vector<double>& samples : processes) {
        const double middle = base::median(std::move(samples));
        add(scale * (middle > 0 ? middle : timing.median), true);
      }
      add(scale * timing.low, false);
      add(scale * timing.high, false);
    }
    const double centre = base::median(medians);
    const auto tame = [centre](double& value) {
      value = std::clamp(value, centre - std::log(widest_factor), centre + std::log(widest_factor));
    };
    std::ranges::for_each(medians, tame);
    tame(lowest);
    tame(highest);
  }

 private:
  void add(double seconds, bool is_median) {
    if (is_median) medians.push_back(std::log(seconds));
    lowest = std::min(lowest, std::log(seconds));
    highest = std::max(highest, std::log(seconds));
  }
};

const CaseResult* failure_among(const Runs& runs) {
  for (const Status status : {Status::wrong, Status::error}) {
    const auto found = std::ranges::find(runs, status, &CaseResult::status);
    if (found != runs.end()) return *found;
  }
  return nullptr;
}

class Comparer {
 public:
  Comparer(const Policy& policy, double noise, std::size_t cases)
      : policy_(policy),
        noise_(noise),
        risk_(base::false_alarm_risk / static_cast<double>(cases)) {}

  Finding finding(const Runs& base, const Runs& now) const {
    const bench::Case& spec = (now.empty() ? base : now).front()->spec;
    Finding finding{.id = spec.id, .device = spec.device};
    const CaseResult* const timed = first_timed(base);
    if (const CaseResult* const failure = failure_among(now)) {
      finding.verdict = Verdict::failed;
      finding.wrong = failure->status == Status::wrong;
      finding.reason = failure->reason;
    } else if (const CaseResult* const earlier = failure_among(base);
               earlier && !now.empty() && (earlier->status == Status::wrong || timed == nullptr)) {
      finding.reason = "the base failed: " + earlier->reason;
    } else if (now.empty() || base.empty()) {
      finding.verdict = now.empty() ? Verdict::missing : Verdict::added;
    } else if (timed == nullptr || first_timed(now) == nullptr) {
      finding.verdict = timed == nullptr ? Verdict::inconclusive : Verdict::missing;
      finding.reason = timed == nullptr ? "the base has no time" : "the new side has no time";
    } else {
      weigh(Evidence(base, *timed), Evidence(now, *timed), finding);
      weigh_rates(base, now, *timed, finding);
    }
    return finding;
  }

 private:
  static const CaseResult* first_timed(const Runs& runs) {
    const auto found = std::ranges::find_if(
        runs, [](const CaseResult* run) { return run->seconds && run->seconds->median > 0; });
    return found == runs.end() ? nullptr : *found;
  }

  /// A benchmark of fixed length takes the same time, and does less in it. So a rate decides if it
  /// has fallen further than the time has grown, or if it has risen while the time stood still.
  void weigh_rates(const Runs& base, const Runs& now, const CaseResult& reference,
                   Finding& finding) const {
    const double by_time = finding.ratio->value;
    const double step = 1 + policy_.threshold;
    std::optional<Finding> worst;
    for (const auto& entry : rates_of(reference)) {
      const std::string& rate = entry.first;
      const auto has_it = [&](const CaseResult* run) { return rates_of(*run).contains(rate); };
      if (!std::ranges::all_of(base, has_it) || !std::ranges::all_of(now, has_it)) continue;
      Finding by_rate = finding;
      weigh(Evidence(base, reference, rate), Evidence(now, reference, rate), by_rate);
      // Some benchmarks declare one total of work, however many iterations they ran.
      const double work = std::log(by_time / by_rate.ratio->value);
      const double iterations = std::log(static_cast<double>(*now.front()->iterations) /
                                         static_cast<double>(*reference.iterations));
      if (std::abs(work + iterations) < std::abs(work) / 2) continue;
      by_rate.reason = "judged by " + rate + ", so the new time is that of the base's work";
      if (!worst || by_rate.ratio->value > 1.001 * worst->ratio->value) worst = by_rate;
    }
    const bool stood_still = by_time < step && by_time > 1 / step;
    if (worst && (worst->ratio->value > by_time * step ||
                  (stood_still && worst->ratio->value < by_time / step)))
      finding = *worst;
  }

  void weigh(const Evidence& base, const Evidence& now, Finding& finding) const {
    const double value = base::mean(now.medians) - base::mean(base.medians);
    double below = value - (now.lowest - base.highest) + std::log1p(noise_);
    double above = (now.highest - base.lowest) - value + std::log1p(noise_);
    const std::size_t processes = std::min(base.medians.size(), now.medians.size());
    if (processes >= enough_processes) {
      const double margin = base::difference_of_means(base.medians, now.medians).margin(risk_);
      below = std::min(below, margin);
      above = std::min(above, margin);
    }
    finding.ratio = Ratio::from_logarithm(value, below, above);
    finding.verdict = judge(*finding.ratio, policy_.threshold);
    finding.base_seconds = std::exp(base::mean(base.medians));
    finding.new_seconds = std::exp(base::mean(now.medians));
    finding.processes = static_cast<int>(processes);
    if (base.is_rescaled || now.is_rescaled)
      finding.reason = "the sizes differ, so times are scaled to the base's";
  }

  Policy policy_;
  double noise_;
  double risk_;
};

/// Runs on one device a side are compared whatever its number.
std::vector<std::pair<Runs, Runs>> pair_up(const std::vector<results::Result>& base,
                                           const std::vector<results::Result>& now) {
  std::map<std::string_view, std::array<Side, 2>> by_id;
  std::vector<const std::array<Side, 2>*> in_order;
  for (const int side : {0, 1}) {
    for (const results::Result& result : side == 0 ? base : now) {
      for (const CaseResult& run : result.cases) {
        if (run.status == Status::skipped) continue;
        const auto [entry, is_new] = by_id.try_emplace(run.spec.id);
        entry->second[side][run.spec.device].push_back(&run);
        if (is_new) in_order.push_back(&entry->second);
      }
    }
  }
  std::vector<std::pair<Runs, Runs>> pairs;
  for (const std::array<Side, 2>* sides : in_order) {
    const auto& [before, after] = *sides;
    if (before.size() == 1 && after.size() == 1) {
      pairs.emplace_back(before.begin()->second, after.begin()->second);
      continue;
    }
    std::map<std::optional<int>, std::pair<Runs, Runs>> by_device;
    for (const auto& [device, runs] : before) by_device[device].first = runs;
    for (const auto& [device, runs] : after) by_device[device].second = runs;
    for (auto& entry : by_device) pairs.push_back(std::move(entry.second));
  }
  return pairs;
}

}  // namespace

Comparison compare(const std::vector<results::Result>& base,
                   const std::vector<results::Result>& now, const Policy& policy, double noise) {
  const auto pairs = pair_up(base, now);
  const auto common = std::ranges::count_if(
      pairs, [](const auto& pair) { return !pair.first.empty() && !pair.second.empty(); });
  if (common == 0) throw base::UsageError("the two sides have no case in common");

  Comparison comparison{.policy = policy, .differences = results::differences(base, now)};
  const Comparer comparer(policy, noise, common);
  bool has_evidence = false;
  for (const auto& [before, after] : pairs) {
    const Finding& finding = comparison.findings.emplace_back(comparer.finding(before, after));
    has_evidence = has_evidence || finding.ratio || finding.verdict == Verdict::failed ||
                   (!after.empty() && failure_among(before) != nullptr);
  }
  if (!has_evidence) {
    throw base::UsageError(
        "no case has a time on both sides; compare takes the results of run, not of validate");
  }
  sort_worst_first(comparison.findings);

  if (std::ranges::any_of(comparison.findings, [](const Finding& finding) {
        return finding.ratio && finding.processes < static_cast<int>(enough_processes);
      })) {
    comparison.notes.push_back(fmt::format(
        "With fewer than {} processes on a side, the noise between processes is unknown, so each "
        "interval is widened by {:g}%. "
        "Set that with --noise, give folders of repeated runs, or run with --processes.",
        enough_processes, 100 * noise));
  }
  for (const auto* side : {&base, &now}) {
    if (!std::ranges::all_of(*side, &results::Result::complete))
      comparison.notes.push_back(
          fmt::format("The {} side holds an incomplete run.", side == &base ? "base" : "new"));
  }
  return comparison;
}

}  // namespace portbench::compare
