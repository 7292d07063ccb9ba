#include "portbench/results/timing.hpp"

#include <algorithm>
#include <cmath>

namespace portbench::results {
namespace {

struct Median {
  double value;
  double low;
  double high;
};

Median median_of(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t count = values.size();
  // The number of values below the true median is binomial. Leaving out `outside` values at each
  // end misses it at most 5% of the time.
  const auto n = static_cast<double>(count);
  std::size_t outside = 0;
  double log_term = -n * std::log(2.0);
  for (double tail = std::exp(log_term);; ++outside) {
    const auto k = static_cast<double>(outside);
    log_term += std::log((n - k) / (k + 1));
    tail += std::exp(log_term);
    if (tail > 0.025) break;
  }
  return {(values[(count - 1) / 2] + values[count / 2]) / 2, values[outside],
          values[count - 1 - outside]};
}

}  // namespace

std::int64_t Timing::sample_count() const {
  std::int64_t kept = 0;
  for (const std::vector<double>& process : samples) kept += std::ssize(process);
  return count.value_or(kept);
}

std::optional<double> Timing::mean() const {
  double sum = 0;
  double kept = 0;
  for (const std::vector<double>& process : samples) {
    for (const double sample : process) sum += sample;
    kept += static_cast<double>(process.size());
  }
  return kept > 0 ? std::optional(sum / kept) : std::nullopt;
}

Timing summarise(Samples samples) {
  std::vector<double> pooled;
  std::vector<double> medians;
  for (const std::vector<double>& process : samples) {
    pooled.insert(pooled.end(), process.begin(), process.end());
    if (samples.size() > 1) medians.push_back(median_of(process).value);
  }
  const Median all = median_of(pooled);
  const Median between = medians.empty() ? all : median_of(medians);
  return {all.value, std::ranges::min(pooled), std::min(all.low, between.low),
          std::max(all.high, between.high), std::move(samples)};
}

}  // namespace portbench::results
