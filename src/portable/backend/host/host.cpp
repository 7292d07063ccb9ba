#include "portbench/portable/backend/host/host.hpp"

#include <algorithm>

namespace portbench {

detail::Share detail::share_of(Index count, int thread, int threads) {
  if (threads == 1) return {0, count};
  constexpr Index line = 64;
  const Index grain = count / threads >= 64 * line ? line : 1;
  const Index grains = count / grain;
  const auto start = [&](Index t) {
    return t == threads ? count : (grains / threads * t + std::min(t, grains % threads)) * grain;
  };
  return {start(thread), start(thread + 1)};
}

}  // namespace portbench
