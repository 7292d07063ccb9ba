#include "portbench/measure/batching.hpp"

#include <algorithm>
#include <cmath>

namespace portbench::measure {
namespace {

/// Long enough for either timer: 0.5 us of a CUDA event is 0.03% of it.
constexpr double sample_seconds = 2e-3;
constexpr std::int64_t most_runs = 10'000'000;

}  // namespace

void fit_batch(Request& sample, bool each_alone,
               const std::function<std::optional<Timed>()>& take) {
  while (const std::optional<Timed> timed = take()) {
    // Untimed work between runs must not make a sample last long. A first run is no guide to it.
    const bool slow = sample.runs > 1 && timed->wall_seconds > 20 * sample_seconds;
    const auto runs = static_cast<double>(sample.runs);
    if (slow || each_alone || runs * timed->run_seconds >= 0.8 * sample_seconds ||
        sample.runs == most_runs)
      return;
    const double wanted =
        std::min(std::ceil(sample_seconds / std::max(timed->run_seconds, 1e-12)), 100 * runs);
    sample.runs = std::min(static_cast<std::int64_t>(wanted), most_runs);
  }
}

}  // namespace portbench::measure
