#include "portbench/results/timing.hpp"

#include <algorithm>
#include <cmath>

#include "portbench/base/statistics.hpp"
#include "portbench/results/lists.hpp"

namespace portbench::results {
namespace {

std::vector<double> pooled(const Samples& samples) {
  std::vector<double> all;
  for (const std::vector<double>& process : samples)
    all.insert(all.end(), process.begin(), process.end());
  return all;
}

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
  const std::vector<double> all = pooled(samples);
  return all.empty() ? std::nullopt : std::optional(base::mean(all));
}

Timing summarise(Samples samples) {
  const std::vector<double> values = pooled(samples);
  const Median all = median_of(values);
  const Median between = samples.size() > 1 ? median_of(mapped(samples, base::median)) : all;
  return {all.value, std::ranges::min(values), std::min(all.low, between.low),
          std::max(all.high, between.high), std::move(samples)};
}

void compare_in_turn(const Timing& own, const Timing& first, Versus& versus) {
  constexpr double shortest_seconds = 1e-12;  // a timer can read zero
  const auto ratio = [&](double above, double below) {
    return std::max(above, shortest_seconds) / std::max(below, shortest_seconds);
  };
  Samples ratios = own.samples;
  for (std::size_t process = 0; process < ratios.size(); ++process) {
    for (std::size_t round = 0; round < ratios[process].size(); ++round)
      ratios[process][round] = ratio(ratios[process][round], first.samples.at(process).at(round));
  }
  const Timing rounds = summarise(std::move(ratios));
  versus.ratio = ratio(own.median, first.median);
  versus.low = std::min(rounds.low, versus.ratio);
  versus.high = std::max(rounds.high, versus.ratio);
}

}  // namespace portbench::results
