// Twenty benchmarks of 1 us to 1 ms. A file NAME.slower may give one's number and added percent.
#include <benchmark/benchmark.h>

#include <cmath>
#include <fstream>
#include <string>
#include <vector>

namespace {

[[maybe_unused]] void smooth(benchmark::State& state, std::size_t length, long steps) {
  std::vector<double> values(length, 1);
  while (state.KeepRunning()) {
    for (long step = 0; step < steps; ++step) {
      double& value = values[static_cast<std::size_t>(step) & (length - 1)];
      value = value * 0.5 + 1;
      benchmark::DoNotOptimize(value);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  int slower = -1;
  double percent = 0;
  std::ifstream(std::string(argv[0]) + ".slower") >> slower >> percent;
  benchmark::Initialize(&argc, argv);
#ifndef __clang_analyzer__  // it cannot see that the library takes ownership
  for (int k = 0; k < 20; ++k) {
    const double steps = 1000 * std::pow(1.44, k) * (k == slower ? 1 + percent / 100 : 1);
    benchmark::RegisterBenchmark(("smooth/" + std::to_string(k)).c_str(), smooth,
                                 std::size_t{64} << (k / 2), std::lround(steps));
  }
#endif
  benchmark::RunSpecifiedBenchmarks();
}
