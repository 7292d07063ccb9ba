// A 5-point stencil as a portbench kernel. Try: stencil run --layout left,right
#include "portbench/kernels/own_kernels.hpp"

namespace portbench::kernels {

template <class T>
void stencil(KernelState& state) {
  const auto u = state.input<T>("u", {state.extent(0) + 2, state.extent(1) + 2});  // with a halo
  const auto v = state.output<T>("v");
  state.work({.flops = 5 * state.size()});

  const auto smooth = PORTBENCH_LAMBDA(Index i, Index j) {
    v(i, j) = (u(i, j + 1) + u(i + 1, j) + u(i + 1, j + 1) + u(i + 1, j + 2) + u(i + 2, j + 1)) / 5;
  };
  state.loop("portable", v, smooth);

  state.expect(v, {.roundings = 5}, [in = state.before(u)](Index i, Index j) {
    const double column = in(i, j + 1) + in(i + 1, j + 1) + in(i + 2, j + 1);
    return (column + in(i + 1, j) + in(i + 1, j + 2)) / 5;
  });
}

template <>
void add_own_kernels<CompiledBackend>(bench::Catalog& catalog) {
  add(catalog, {.name = "stencil",
                .summary = "the mean of each point and its four neighbours",
                .ranks = {2},
                .f32 = stencil<float>,
                .f64 = stencil<double>});
}

}  // namespace portbench::kernels
