#include "portbench/gate/sequential.hpp"

#include <algorithm>
#include <cmath>

#include "portbench/base/statistics.hpp"

namespace portbench::gate {
namespace {

/// Of a look's risk. A burst that matters is large, and needs little of it.
constexpr double share_for_means = 0.2;
/// Interruptions alone move a mean this far from its median, so less is not worth long samples.
constexpr double least_excess = 0.08;

compare::Ratio ratio_from(const std::vector<double>& logarithms, double risk) {
  const base::Estimate estimate = base::trimmed_mean(logarithms);
  // With very few rounds, a t interval would let any slowdown pass.
  const auto [lowest, highest] = std::ranges::minmax(logarithms);
  const double margin =
      std::min(estimate.margin(risk), highest - lowest + std::log1p(base::default_noise));
  return compare::Ratio::from_logarithm(estimate.value, margin, margin);
}

}  // namespace

Rounds::Rounds(double threshold, std::size_t cases, bool looks_early)
    : threshold_(threshold),
      risk_(base::false_alarm_risk / static_cast<double>(cases)),
      looks_early_(looks_early) {}

double Rounds::risk_of_look() const {
  return looks_early_ ? risk_ / ((looks_ + 1) * (looks_ + 2)) : risk_;
}

bool Rounds::wants_means() const {
  return excesses_.empty() ||
         std::abs(base::median(excesses_)) > std::log1p(std::max(threshold_, least_excess));
}

Rounds::Look Rounds::look() const {
  const double risk = risk_of_look();
  const compare::Ratio typical = ratio_from(typical_, (1 - share_for_means) * risk);
  if (excesses_.size() < 2 || !wants_means()) return {typical};
  const compare::Ratio excess = ratio_from(excesses_, share_for_means * risk);
  const compare::Ratio of_means = ratio_from(of_means_, share_for_means * risk);
  if (excess.low > 1 || excess.high < 1 ||
      compare::verdict_of(of_means, threshold_) == compare::Verdict::slower)
    return {of_means, true};
  // Bursts are suspected and not shown, so the interval covers both readings.
  return {{typical.value, std::min(typical.low, of_means.value),
           std::max(typical.high, of_means.value)}};
}

void Rounds::add(double typical, std::optional<double> of_means) {
  typical_.push_back(typical);
  if (of_means) {
    of_means_.push_back(*of_means);
    excesses_.push_back(*of_means - typical);
  }
  if (!looks_early_ || count() < next_look_) return;
  const Look now = look();
  // A slowdown below the threshold should not be called early just because its estimate has strayed
  // above.
  const compare::Verdict verdict = compare::verdict_of(now.ratio, threshold_);
  const bool may_have_fallen =
      looks_both_ways && verdict == compare::Verdict::same && now.ratio.low < 1 / (1 + threshold_);
  if (verdict == compare::Verdict::slower
          ? now.ratio.low > 1 + threshold_ / 2
          : verdict != compare::Verdict::inconclusive && !may_have_fallen) {
    decision_ = now;
  }
  ++looks_;
  next_look_ += (next_look_ + 1) / 2;
}

std::optional<compare::Ratio> Rounds::ratio() const {
  if (decision_) return decision_->ratio;
  return count() < 2 ? std::nullopt : std::optional(look().ratio);
}

bool Rounds::is_judged_by_means() const {
  return decision_ ? decision_->is_of_means : count() >= 2 && look().is_of_means;
}

std::optional<double> Rounds::detectable() const {
  if (count() < 2) return std::nullopt;
  base::Estimate estimate = base::trimmed_mean(typical_);
  estimate.error *= 1 + 1 / std::sqrt(estimate.freedom);  // these rounds may have been calm by luck
  // A real gate has spent some of its risk on early looks by then.
  int looks = 1;
  for (int rounds = first_look; rounds <= count(); rounds += (rounds + 1) / 2) ++looks;
  const double risk = (1 - share_for_means) * risk_ / (looks * (looks + 1));
  const double needed = estimate.margin(risk) + estimate.margin(0.05);
  return compare::Ratio::from_logarithm(0, 0, needed).high - 1;
}

}  // namespace portbench::gate
