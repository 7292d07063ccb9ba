#include "portbench/measure/sample.hpp"

#include <benchmark/benchmark.h>

#include <exception>
#include <vector>

namespace portbench::measure {
namespace {

class SampleReporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    seconds = runs.front().real_accumulated_time / static_cast<double>(runs.front().iterations);
  }

  double seconds = 0;
};

/// On a GPU the untimed runs also keep the queue full, so the first timed launch costs no gap.
double time_batch(bench::Device& device, const bench::Run& run, const SampleSpec& spec,
                  std::int64_t runs) {
  for (int i = 0; i < spec.warmups; ++i) {
    if (spec.prelude) spec.prelude();
    run();
  }
  if (spec.prelude) spec.prelude();
  if (spec.evict_bytes > 0) device.evict_cache(spec.evict_bytes);
  device.start_timer();
  for (std::int64_t i = 0; i < runs; ++i) run();
  const double honest = device.elapsed_seconds();
  double seconds = honest;
  while (seconds < honest * spec.slowdown) seconds = device.elapsed_seconds();
  return seconds;
}

}  // namespace

double take_sample(bench::Device& device, const bench::Run& run, const SampleSpec& spec) {
  const std::int64_t batch = spec.evict_bytes > 0 || spec.prelude ? 1 : spec.runs;
  std::exception_ptr failure;
  [[maybe_unused]] const auto body = [&](benchmark::State& state) {
    while (state.KeepRunningBatch(batch)) {
      try {
        if (!failure) state.SetIterationTime(time_batch(device, run, spec, batch));
      } catch (...) {
        failure = std::current_exception();
      }
    }
  };
#ifndef __clang_analyzer__  // it cannot see that the library takes ownership
  benchmark::RegisterBenchmark("sample", body)
      ->Iterations(spec.runs)
      ->Repetitions(1)
      ->UseManualTime();
#endif
  SampleReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter, "sample");
  benchmark::ClearRegisteredBenchmarks();
  if (failure) std::rethrow_exception(failure);
  return reporter.seconds;
}

}  // namespace portbench::measure
