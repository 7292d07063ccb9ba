#pragma once

#include <numeric>

#include "portbench/kernels/baselines/vendor.hpp"
#include "portbench/kernels/form/state.hpp"
#include "portbench/portable/scan.hpp"

namespace portbench::kernels {

/// for (i) y[i] = sum += x[i];
///
/// Each input is the difference of two small random integers. So every sum of neighbours is exact
/// in any grouping, and the check knows each prefix without adding.
template <class T>
void scan(KernelState& state) {
  const bool is_inclusive = state.choice("kind", "whether an element counts in its own sum",
                                         {"inclusive", "exclusive"}) == "inclusive";
  const auto y = state.output<T>("y");
  const auto x = state.input<T>("x");
  const auto height = [key = mix(state.seed())](Index i) {
    return static_cast<Index>(mix(key + i) >> 50U) * 2 + i % 2;  // so that no input is 0
  };
  state.fill(x, [height](Index i) { return height(i + 1) - height(i); });
  if (std::is_floating_point_v<T>) state.work({.flops = state.size()});

  state.implement("tuned", [=](const CompiledBackend& exec) {
    is_inclusive ? inclusive_scan(exec, y, x) : exclusive_scan(exec, y, x);
  });
#ifdef __CUDACC__
  const char* const baseline = "cub";
  state.set_up({baseline, bench::ImplRole::baseline}, [=](const CompiledBackend& exec) {
    return [=, cub = open_cub<T>(exec, {1, x.size(), x.size()})] {
      cub->scan(y.data(), x.data(), is_inclusive);
    };
  });
#else
  const char* const baseline = "std";
  state.implement({baseline, bench::ImplRole::baseline}, [=](const CompiledBackend& /*exec*/) {
    is_inclusive ? std::inclusive_scan(x.data(), x.data() + x.size(), y.data())
                 : std::exclusive_scan(x.data(), x.data() + x.size(), y.data(), T{});
  });
#endif
  if (state.wanted().layout == "stride")
    state.skip(baseline, std::string(baseline) + " takes only dense arrays");

  state.expect(y, {}, [=](Index i) { return height(is_inclusive ? i + 1 : i) - height(0); });
}

}  // namespace portbench::kernels
