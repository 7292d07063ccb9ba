#include "portbench/analysis/sequential.hpp"

#include <algorithm>
#include <cmath>

#include "portbench/analysis/statistics.hpp"

namespace portbench::analysis {

Rounds::Rounds(double threshold, std::size_t cases, bool looks_early)
    : threshold_(threshold),
      risk_(false_alarm_risk / static_cast<double>(cases)),
      looks_early_(looks_early) {}

double Rounds::risk_of_look() const {
  return looks_early_ ? risk_ / ((looks_ + 1) * (looks_ + 2)) : risk_;
}

Ratio Rounds::look() const {
  const Estimate estimate = trimmed_mean(log_ratios_);
  // With very few rounds, a t interval would let any slowdown pass.
  const auto [lowest, highest] = std::ranges::minmax(log_ratios_);
  const double margin =
      std::min(estimate.margin(risk_of_look()), highest - lowest + std::log1p(default_noise));
  return Ratio::from_logarithm(estimate.value, margin, margin);
}

void Rounds::add(double log_ratio) {
  log_ratios_.push_back(log_ratio);
  if (!looks_early_ || count() < next_look_) return;
  const Ratio now = look();
  // A slowdown below the threshold should not be called early just because its estimate has strayed
  // above.
  const Verdict verdict = judge(now, threshold_);
  if (verdict == Verdict::slower ? now.low > 1 + threshold_ / 2
                                 : verdict != Verdict::inconclusive) {
    decision_ = now;
  }
  ++looks_;
  next_look_ += (next_look_ + 1) / 2;
}

std::optional<Ratio> Rounds::ratio() const {
  if (decision_) return decision_;
  return count() < 2 ? std::nullopt : std::optional(look());
}

std::optional<double> Rounds::detectable() const {
  if (count() < 2) return std::nullopt;
  Estimate estimate = trimmed_mean(log_ratios_);
  estimate.error *= 1 + 1 / std::sqrt(estimate.freedom);  // these rounds may have been calm by luck
  // A real gate has spent some of its risk on early looks by then.
  int looks = 1;
  for (int rounds = first_look; rounds <= count(); rounds += (rounds + 1) / 2) ++looks;
  const double needed = estimate.margin(risk_ / (looks * (looks + 1))) + estimate.margin(0.05);
  return Ratio::from_logarithm(0, 0, needed).high - 1;
}

}  // namespace portbench::analysis
