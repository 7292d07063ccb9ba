#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace portbench::results {

/// Seconds a run, with one list for each process.
using Samples = std::vector<std::vector<double>>;

struct Timing {
  double median = 0;
  double best = 0;
  double low = 0;  ///< with `high`, a 95% interval for the median
  double high = 0;
  Samples samples;
  std::optional<std::int64_t> count;  ///< of the samples, where they are not kept

  std::int64_t sample_count() const;
  /// Keeps their count, and all that was derived from them.
  void drop_samples() {
    count = sample_count();
    samples.clear();
  }
  /// Nothing where the samples are not kept.
  std::optional<double> mean() const;

  /// Half the interval's width, over the median.
  double spread() const { return median > 0 ? (high - low) / (2 * median) : 0; }
};

/// Needs a sample in each list. The interval comes from order statistics, and assumes no
/// distribution; below six values it is their range. Samples of one process say little about the
/// next, so with several it also covers the interval of the processes' medians.
Timing summarise(Samples samples);

}  // namespace portbench::results
