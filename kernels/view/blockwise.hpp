#pragma once

#include "portbench/kernels/form/view_axes.hpp"

namespace portbench::kernels {

template <class Op, class Output, class Input>
struct BlockBody {
  Output out;
  Input a;
  Op op;
  PORTBENCH_FUNCTION void operator()(Index i, Index j) const { out(i, j) = Op::indexed(a, i, j); }
};

/// Element (r, c) of block b is at `b * Next + r * Row + c`, all known when it is compiled. Left
/// layout, marked by a `Next` of 1, has its elements as far apart as there are blocks.
template <class Op, Index Next, Index Row, class T>
void implement_raw_blocks(KernelState& state, T* out, const T* a, Index blocks) {
  constexpr Index rows = Op::block.size() > 1 ? Op::block.front() : 1;
  implement_raw(
      state, blocks, PORTBENCH_LAMBDA(Index b) {
        out[b] = Next == 1 ? Op::raw(a + b, blocks, rows * blocks) : Op::raw(a + b * Next, Row, 1);
      });
}

/// A kernel that turns each small block `a(i, j, ...)` into one number `out(i, j)`. `Op` gives the
/// blocks' extents, and the arithmetic three times: through a view, on a pointer, and for the
/// check. The inputs are small integers, so every result is exact.
template <class Op, class T>
void blockwise(KernelState& state) {
  constexpr int rank = 2 + static_cast<int>(Op::block.size());
  constexpr Index row = Op::block.back();
  constexpr Index block_size = row * (rank > 3 ? Op::block.front() : 1);
  constexpr Index pitch = row + Geometry::row_gap;
  const std::string& layout = state.wanted().layout;
  const auto out = state.output<T>("the results", {state.extent(0), state.extent(1)},
                                   layout == "left" ? Layout::left : Layout::right);
  const auto a = state.input<T>("a");
  const Index blocks = out.size();
  state.fill(a, Pattern::odd_integers(7, 0));
  state.work({.flops = blocks * Op::flops, .items = blocks});

  implement_indexed<T, ViewForms{true, true, {rank, rank}}>(
      state, [=](auto types, const auto& exec) {
        return loop_run(exec, IndexSpace<2>(Shape<2>(out.shape())),
                        BlockBody{types.template of<2>(out), types.of(a), Op{}});
      });
  if (layout == "left") {
    implement_raw_blocks<Op, 1, 0>(state, out.data(), a.data(), blocks);
  } else if (layout == "right") {
    implement_raw_blocks<Op, block_size, row>(state, out.data(), a.data(), blocks);
  } else {
    implement_raw_blocks<Op, block_size / row * pitch, pitch>(state, out.data(), a.data(), blocks);
  }

  state.expect(out, {}, [a = state.before(a)](Index block) {
    std::array<double, block_size> values{};
    for (Index k = 0; k < block_size; ++k) values[k] = a(block * block_size + k);
    return Op::reference(values);
  });
}

}  // namespace portbench::kernels
