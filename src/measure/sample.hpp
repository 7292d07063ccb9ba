#pragma once

#include <cstdint>

#include "portbench/bench/workload.hpp"

namespace portbench::measure {

struct SampleSpec {
  std::int64_t runs = 1;
  int warmups = 0;
  std::int64_t evict_bytes = 0;
  bench::Run prelude;  ///< untimed, before each run
  double slowdown =
      1;  ///< an injected fault: the timer runs on until it shows this many times as much
};

/// The seconds of one run: the mean of `runs` in one run of Google Benchmark, by the device's
/// timer.
double take_sample(bench::Device& device, const bench::Run& run, const SampleSpec& spec);

}  // namespace portbench::measure
