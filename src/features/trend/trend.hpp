#pragma once

#include <string>
#include <vector>

#include "portbench/trend/change_points.hpp"
#include "portbench/trend/history.hpp"

namespace portbench::trend {

struct Trend {
  Series series;  ///< oldest first
  std::vector<ChangePoint> changes;

  bool is_worse(const ChangePoint& change) const {
    return series.higher_is_better ? change.after < change.before : change.after > change.before;
  }

  /// Above 1 if it is worse.
  double slowdown_of(const ChangePoint& change) const {
    return series.higher_is_better ? change.before / change.after : change.after / change.before;
  }

  /// Of all the changes in its last 30 runs together.
  double recent_slowdown() const;

  /// Of the series' runs, how many there have been since the change, its own included.
  std::size_t age_of(const ChangePoint& change) const {
    return series.points.size() - change.index;
  }

  /// Within the last `runs`, and not mended since.
  bool has_slowed(std::size_t runs, double threshold) const;
  bool has_failed() const { return series.last_failure > series.points.back().time; }
};

/// Worst first: a failed latest run, then by the recent slowdown, then by the last change. Series
/// without a value are left out.
std::vector<Trend> find_trends(std::vector<Series> all, double threshold);

}  // namespace portbench::trend
