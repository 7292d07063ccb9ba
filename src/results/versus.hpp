#pragma once

#include <cstdint>
#include <string>

#include "portbench/results/timing.hpp"

namespace portbench::results {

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
