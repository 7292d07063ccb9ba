#include "portbench/kernels/own_kernels.hpp"
#include "solver.hpp"

namespace portbench::kernels {

static void smoothing(KernelState& state) {
  const auto middle = state.output<double>("the middle of the grid", {});
  state.implement("solver", [=, step = std::make_shared<long>()](const CompiledBackend& exec) {
    const double value = solve((*step)++);
    exec.copy_bytes(middle.data(), &value, sizeof(value));
    exec.fence();
  });
}

template <>
void add_own_kernels<CompiledBackend>(bench::Catalog& catalog) {
  add(catalog, {.name = "smoothing", .ranks = {}, .times_host = true, .untyped = smoothing});
}

}  // namespace portbench::kernels
