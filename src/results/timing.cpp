#include "portbench/results/timing.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>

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
  // The number of values below the true median is binomial. Boost rounds this quantile down, so
  // leaving out as many values at each end misses it at most 5% of the time.
  const boost::math::binomial below(static_cast<double>(count), 0.5);
  const auto outside = static_cast<std::size_t>(boost::math::quantile(below, 0.025));
  return {(values[(count - 1) / 2] + values[count / 2]) / 2, values[outside],
          values[count - 1 - outside]};
}

}  // namespace

std::int64_t Timing::sample_count() const {
  std::int64_t kept = 0;
  for (const std::vector<double>& process : samples) kept += std::ssize(process);
  return count.value_or(kept);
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
