#pragma once

#include <functional>
#include <optional>

#include "portbench/measure/protocol.hpp"

namespace portbench::measure {

/// A case runs this often in one process, time permitting, so that a cost which falls on every 50th
/// run shows twice.
inline constexpr std::int64_t runs_that_show_bursts = 100;

struct Timed {
  double run_seconds;
  double wall_seconds;  ///< of the whole sample
};

/// Raises `sample.runs` until a sample lasts long enough for the timer. `take` takes that sample,
/// and gives nothing if the case has ended. Runs that are each timed alone are not batched.
void fit_batch(Request& sample, bool each_alone, const std::function<std::optional<Timed>()>& take);

}  // namespace portbench::measure
