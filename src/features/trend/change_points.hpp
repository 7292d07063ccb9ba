#pragma once

#include <cstddef>
#include <vector>

namespace portbench::trend {

/// The median distance between two values of normal noise.
inline constexpr double median_step_in_deviations = 0.954;

struct ChangePoint {
  std::size_t index;  ///< of the first value at the new level
  double before;      ///< the median of up to 30 values on that side
  double after;
};

/// Where a series of positive values moves to a level more than `threshold` away, and stays there
/// for at least two values.
std::vector<ChangePoint> change_points(const std::vector<double>& values, double threshold);

}  // namespace portbench::trend
