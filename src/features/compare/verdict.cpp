#include "portbench/compare/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace portbench::compare {

const std::string& name_of(Verdict verdict) {
  static const std::vector<std::string> names{"failed", "slower", "missing", "inconclusive",
                                              "faster", "new",    "same"};
  return names[static_cast<std::size_t>(verdict)];
}

Ratio Ratio::from_logarithm(double value, double below, double above) {
  // So that an interval from two processes stays a number in JSON.
  constexpr double widest = 100;
  return {std::exp(value), std::exp(value - std::min(below, widest)),
          std::exp(value + std::min(above, widest))};
}

Verdict judge(const Ratio& ratio, double threshold) {
  if (ratio.value > 1 + threshold && ratio.low > 1) return Verdict::slower;
  if (ratio.value < 1 / (1 + threshold) && ratio.high < 1) return Verdict::faster;
  return ratio.high <= 1 + threshold ? Verdict::same : Verdict::inconclusive;
}

bool Policy::fails(Verdict verdict) const {
  return verdict == Verdict::slower || (verdict == Verdict::failed && !allow_failed) ||
         (verdict == Verdict::missing && !allow_missing) ||
         (verdict == Verdict::inconclusive && strict);
}

const Finding* Comparison::largest_doubt() const {
  const Finding* largest = nullptr;
  for (const Finding& finding : findings) {
    if (finding.verdict == Verdict::inconclusive && finding.ratio &&
        finding.ratio->value > (largest == nullptr ? 1 + policy.threshold : largest->ratio->value))
      largest = &finding;
  }
  return largest;
}

void sort_worst_first(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::tuple(finding.verdict, !finding.wrong, finding.ratio ? -finding.ratio->value : 0);
  });
}

}  // namespace portbench::compare
