#pragma once

#include "portbench/results/result.hpp"

namespace portbench::results {

/// Sizes in a row at which a kernel that probes the caches has about one speed.
struct Plateau {
  std::string level;  ///< "L1" to "L4" or "memory"; "plateau 1" and so on if the caches are unknown
  std::int64_t from_bytes;
  std::int64_t to_bytes;
  const CaseResult* typical;  ///< the case with the median speed
};

/// For each device's sweep, the plateaus from small to large. A level has at most one, and none if
/// its speed never settles or is no higher than the next level's.
std::vector<Plateau> plateaus_of(const std::vector<const CaseResult*>& cases);
std::vector<Plateau> plateaus_of(const std::vector<CaseResult>& cases);

}  // namespace portbench::results
