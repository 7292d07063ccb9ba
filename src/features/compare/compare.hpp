#pragma once

#include <vector>

#include "portbench/compare/verdict.hpp"
#include "portbench/judge/directions.hpp"
#include "portbench/results/result.hpp"

namespace portbench::compare {

/// From this many processes on both sides, their own scatter gives the interval.
inline constexpr std::size_t enough_processes = 3;

struct Options {
  double threshold = base::default_threshold;
  double noise = base::default_noise;
  judge::Directions directions;  ///< of counters
};

/// Each side is one or more runs. Throws UsageError if they have no case in common, or if a verdict
/// depends on a direction that is not known.
Comparison compare(const std::vector<results::Result>& base,
                   const std::vector<results::Result>& now, const Options& options);

}  // namespace portbench::compare
