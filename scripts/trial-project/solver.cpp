#include "solver.hpp"

// 11 sweeps are a slowdown of 10%.
#ifndef SWEEPS
#define SWEEPS 10
#endif
// If it is set, every such step also solves from scratch, which doubles the mean time.
#ifndef RESTART_EVERY
#define RESTART_EVERY 0
#endif

double solve(long step) {
  constexpr int n = 128;
  constexpr long period = RESTART_EVERY;
  static double grid[n][n];
  long sweeps = SWEEPS;
  if (period > 0 && (step + 1) % (period > 0 ? period : 1) == 0) sweeps *= period + 1;
  for (long sweep = 0; sweep < sweeps; ++sweep) {
    for (int i = 1; i < n - 1; ++i) {
      for (int j = 1; j < n - 1; ++j)
        grid[i][j] = (1 + grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1] + grid[i][j + 1]) / 4;
    }
  }
  return grid[n / 2][n / 2];
}
