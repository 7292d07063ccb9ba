#pragma once

#include "portbench/kernels/form/state.hpp"
#include "portbench/portable/deep_copy.hpp"

namespace portbench::kernels {

template <class T, class ToSpace, class FromSpace>
void transfer_between(KernelState& state) {
  const auto to = state.output<T, ToSpace>("the copy");
  const auto from = state.input<T, FromSpace>("the source");
  const Index bytes = to.size() * Index{sizeof(T)};
  // A GPU's strided copy goes through a packed stage on each side.
  const Index stage_bytes = state.wanted().device ? bytes : 0;
  state.work({.bytes = bytes, .allocated_bytes = stage_bytes});
  state.declaration().host_bytes += stage_bytes;

  state.implement("tuned", [=](const CompiledBackend& exec) {
    deep_copy(exec, to, from);
    exec.fence();
  });
  const Rows rows = Geometry(state.wanted().extents, state.wanted().layout).rows();
  state.implement({"raw", bench::ImplRole::baseline}, [=](const CompiledBackend& exec) {
    const std::size_t pitch = rows.pitch * sizeof(T);
    if (rows.count == 1) {
      exec.copy_bytes(to.data(), from.data(), bytes);
    } else {
      exec.copy_rows(to.data(), pitch, from.data(), pitch, rows.length * sizeof(T), rows.count);
    }
    exec.fence();
  });
  state.expect(to, {}, [from = state.before(from)](Index i) { return from(i); });
}

/// A blocking copy between the host and the back end's memory, with the case's layout on both
/// sides. On CPU back ends both sides are host memory.
template <class T>
void transfer(KernelState& state) {
  using Device = KernelState::Space;
  using Pinned = CompiledBackend::staging_space;
  const bool to_host =
      state.choice("direction", "which way the data go", {"to_device", "to_host"}) == "to_host";
  if (state.choice("memory", "the host's side", {"pageable", "pinned"}) == "pinned") {
    if (!state.wanted().device) state.skip("pinned memory needs a GPU back end");
    (to_host ? transfer_between<T, Pinned, Device> : transfer_between<T, Device, Pinned>)(state);
  } else {
    (to_host ? transfer_between<T, HostSpace, Device>
             : transfer_between<T, Device, HostSpace>)(state);
  }
}

}  // namespace portbench::kernels
