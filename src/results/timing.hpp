#pragma once

#include <cstdint>
#include <optional>
#include <string>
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

/// A case beside the first value of the axis that `--vs` names.
struct Versus {
  std::string axis;
  std::string first;  ///< that first value
  double ratio = 1;   ///< this case's median time over the first's
  double low = 1;     ///< with `high`, a 95% interval for the ratio
  double high = 1;
  /// This case's work over the first's, where their arrays have different numbers of elements.
  double work_ratio = 1;

  /// The same, scaled to equal work.
  Versus for_equal_work() const {
    return {axis, first, ratio / work_ratio, low / work_ratio, high / work_ratio};
  }
  bool shows_difference() const { return low > work_ratio || high < work_ratio; }
};

/// With fewer samples than this, no 95% interval exists, so no difference can be shown.
inline constexpr std::int64_t least_samples_to_compare = 6;

/// Fills in the ratio and its interval, from two cases that were sampled in turn. The interval is
/// that of the median of the rounds' ratios, so drift that both saw cancels.
void compare_in_turn(const Timing& own, const Timing& first, Versus& versus);

}  // namespace portbench::results
