#pragma once

#include <optional>
#include <vector>

#include "portbench/trend/change_points.hpp"

namespace portbench::trend {

struct Slowdown : ChangePoint {
  enum class Kind {
    step,
    jump,   ///< the latest runs lie above those before them
    creep,  ///< many small steps, up to the latest runs
    doubt,  ///< a jump that noise could explain
  };
  Kind kind;
};

struct Course {
  std::vector<double> costs;      ///< above 0, oldest first
  std::vector<double> variances;  ///< that each logarithm adds, where they are a chain of ratios
  std::size_t first_recent;
  double threshold;
  double risk;  ///< of a false alarm
};

/// The slowdown that shows in the recent runs, and has not been mended.
std::optional<Slowdown> recent_slowdown(const Course& course);

}  // namespace portbench::trend
