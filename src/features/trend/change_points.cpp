#include "portbench/trend/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "portbench/base/statistics.hpp"
#include "portbench/results/lists.hpp"

namespace portbench::trend {
namespace {

using Values = std::vector<double>;

constexpr std::size_t shortest_level = 2;
/// Bounds the search. A cut that only this forces is dropped with the other weak ones.
constexpr std::size_t longest_level = 500;
/// How many values on each side speak for a change. More would let slow drift pass for one.
constexpr std::size_t window = 30;

/// From the steps between neighbours, of which changes and outliers spoil only a few.
double noise_of(const Values& series) {
  Values steps;
  for (std::size_t i = 1; i < series.size(); ++i)
    steps.push_back(std::abs(series[i] - series[i - 1]));
  return base::median(steps) / median_step_in_deviations;
}

/// A value far from both neighbours is replaced by the nearer; at an end, by the median of three.
Values without_single_outliers(const Values& series, double noise) {
  Values cleaned = series;
  for (std::size_t i = 0; i < series.size(); ++i) {
    const std::size_t centre = std::clamp<std::size_t>(i, 1, series.size() - 2);
    const double middle = base::median({series[centre - 1], series[centre], series[centre + 1]});
    const double back = series[centre - 1];
    const double on = series[centre + 1];
    const double nearer = std::abs(series[i] - back) < std::abs(series[i] - on) ? back : on;
    const double stand_in = i == centre ? nearer : middle;
    if (std::abs(series[i] - stand_in) > 3 * noise) cleaned[i] = stand_in;
  }
  return cleaned;
}

/// The levels with the least squared error plus a penalty for each. Gives 0, each level's end.
std::vector<std::size_t> best_cuts(const Values& series, double penalty) {
  const std::size_t count = series.size();
  Values cost(count + 1, HUGE_VAL);
  std::vector<std::size_t> start(count + 1);
  cost[0] = 0;
  for (std::size_t end = shortest_level; end <= count; ++end) {
    double sum = 0;
    double squares = 0;
    for (std::size_t length = 1; length <= std::min(end, longest_level); ++length) {
      const double value = series[end - length] - series[end - 1];
      sum += value;
      squares += value * value;
      const double total =
          cost[end - length] + squares - sum * sum / static_cast<double>(length) + penalty;
      if (length < shortest_level || total >= cost[end]) continue;
      cost[end] = total;
      start[end] = end - length;
    }
  }
  std::vector<std::size_t> cuts{count};
  while (cuts.back() > 0) cuts.push_back(start[cuts.back()]);
  std::ranges::reverse(cuts);
  return cuts;
}

struct Step {
  double before;
  double after;
  double strength;  ///< below 1 it is too small or too uncertain
};

Step step_at(const Values& series, const std::vector<std::size_t>& cuts, std::size_t k,
             double least) {
  const std::span<const double> all(series);
  const std::size_t back = std::min(cuts[k] - cuts[k - 1], window);
  const auto left = all.subspan(cuts[k] - back, back);
  const auto right = all.subspan(cuts[k], std::min(cuts[k + 1] - cuts[k], window));
  const auto n = static_cast<double>(left.size());
  const auto m = static_cast<double>(right.size());
  const double pooled =
      ((n - 1) * base::variance(left) + (m - 1) * base::variance(right)) / (n + m - 2);
  const base::Estimate change{base::mean(right) - base::mean(left),
                              std::sqrt(pooled * (1 / n + 1 / m)), n + m - 2};
  // The cut was chosen among all places, and in either direction.
  const double margin =
      change.margin(base::false_alarm_risk / static_cast<double>(2 * series.size()));
  Step step{base::median({left.begin(), left.end()}), base::median({right.begin(), right.end()}),
            0};
  step.strength = std::abs(step.after - step.before) / std::max({least, margin, 1e-12});
  return step;
}

}  // namespace

std::vector<ChangePoint> change_points(const std::vector<double>& values, double threshold) {
  if (values.size() < 2 * shortest_level) return {};
  Values series = results::mapped(values, [](double value) { return std::log(value); });
  const double least = std::log1p(threshold);
  const double noise = std::max(noise_of(series), least / 20);  // counts may not vary at all
  series = without_single_outliers(series, noise);

  const double penalty = noise * noise * (3 * std::log(static_cast<double>(series.size())) + 4);
  std::vector<std::size_t> cuts = best_cuts(series, penalty);
  std::vector<Step> steps;  // steps[k] is at cuts[k + 1]
  for (std::size_t k = 1; k + 1 < cuts.size(); ++k)
    steps.push_back(step_at(series, cuts, k, least));
  while (!steps.empty()) {
    const auto weakest = std::ranges::min_element(steps, {}, &Step::strength);
    if (weakest->strength > 1) break;
    const auto k = static_cast<std::size_t>(weakest - steps.begin());
    cuts.erase(cuts.begin() + static_cast<std::ptrdiff_t>(k) + 1);
    steps.erase(weakest);
    if (k > 0) steps[k - 1] = step_at(series, cuts, k, least);
    if (k < steps.size()) steps[k] = step_at(series, cuts, k + 1, least);
  }
  std::vector<ChangePoint> points;
  points.reserve(steps.size());
  for (std::size_t k = 0; k < steps.size(); ++k)
    points.push_back({cuts[k + 1], std::exp(steps[k].before), std::exp(steps[k].after)});
  return points;
}

}  // namespace portbench::trend
