#include <benchmark/benchmark.h>

#include "solver.hpp"

static void smoothing(benchmark::State& state) {
  static long step = 0;
  while (state.KeepRunning()) benchmark::DoNotOptimize(solve(step++));
}
BENCHMARK(smoothing);  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it
