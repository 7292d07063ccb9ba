#pragma once

#include "portbench/kernels/view/indirect.hpp"

namespace portbench::kernels {

template <class Output, class Table, class Indices>
struct GatherBody {
  Output y;
  Table table;
  Indices index;
  PORTBENCH_FUNCTION void operator()(Index i) const { y(i) = table(index(i)); }
};

/// for (i) y[i] = table[index[i]];
template <class T>
void gather(KernelState& state) {
  const Index count = state.size();
  const auto y = state.output<T>("y");
  const auto table = state.input<T>("the table");
  const Indirection<KernelState> indirection(state);
  const auto index = indirection.index;
  state.work(indirection.work<T>(1));

  implement_indexed<T, ViewForms{true, true, {1, 1}}>(state, [=](auto types, const auto& exec) {
    return loop_run(exec, count, GatherBody{types.of(y), types.of(table), types.of(index)});
  });
  T* const to = y.data();
  const T* const from = table.data();
  const std::int32_t* const at = index.data();
  const Index step = step_of(state.wanted());
  implement_raw(
      state, count, PORTBENCH_LAMBDA(Index i) { to[i * step] = from[at[i * step] * step]; });

  state.expect(y, {}, [table = state.before(table), index = state.before(index)](Index i) {
    return table(index(i));
  });
}

}  // namespace portbench::kernels
