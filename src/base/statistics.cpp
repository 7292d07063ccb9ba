#include "portbench/base/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace portbench::base {

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return values.size() % 2 == 1 ? *middle
                                : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double variance(std::span<const double> values) {
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return squares / static_cast<double>(values.size() - 1);
}

double t_exceeded(double probability, double freedom) {
  using Fast = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, Fast> t(freedom);
  return boost::math::quantile(boost::math::complement(t, probability));
}

Estimate trimmed_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t cut = values.size() * 15 / 100;
  const std::span<const double> kept(values.data() + cut, values.size() - 2 * cut);
  const double value = mean(kept);
  const double lowest = kept.front();
  const double highest = kept.back();
  for (double& each : values) each = std::clamp(each, lowest, highest);
  const auto all = static_cast<double>(values.size());
  const auto rest = static_cast<double>(kept.size());
  return {value, std::sqrt(variance(values) * (all - 1) / (rest * (rest - 1))), rest - 1};
}

Estimate difference_of_means(std::span<const double> before, std::span<const double> after) {
  const auto n = static_cast<double>(before.size());
  const auto m = static_cast<double>(after.size());
  const double a = variance(before) / n;
  const double b = variance(after) / m;
  const double weights = a * a / (n - 1) + b * b / (m - 1);
  return {mean(after) - mean(before), std::sqrt(a + b),
          weights > 0 ? (a + b) * (a + b) / weights : n + m - 2};
}

Summary Summary::of(const std::vector<double>& values) {
  return {std::ranges::min(values), base::mean(values), std::ranges::max(values),
          base::median(values)};
}

}  // namespace portbench::base
