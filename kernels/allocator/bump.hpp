#pragma once

#include "portbench/bench/case.hpp"
#include "portbench/portable/backend/intrinsics.hpp"
#include "portbench/portable/group.hpp"

namespace portbench::kernels {

/// The floor for any allocator: it never frees, and is known to have room. Runs of threads take
/// turns at the slices, and a warp makes one atomic addition.
struct Bump {
  static constexpr Index slices = 128;
  static constexpr Index run = 256;
  static constexpr Index counter_spacing = 16;  ///< a cache line

  std::byte* memory;
  Index* used;
  Index slice_bytes;
  bool overlaps = false;  ///< a planted fault: it advances by a block's size less 16 bytes

  PORTBENCH_FUNCTION static Index aligned(Index bytes) { return (bytes + 15) / 16 * 16; }

  static Index slice_for(Index threads, Index requests_each, Index largest) {
    const Index runs = threads / (run * slices) + (threads % (run * slices) != 0 ? 1 : 0);
    return bench::checked_product(runs, run * requests_each * aligned(largest));
  }

  static Index bytes_for(Index threads, Index requests_each, Index largest) {
    return bench::checked_product(slice_for(threads, requests_each, largest),
                                  std::min(threads / run + 1, slices));
  }

  PORTBENCH_FUNCTION void deallocate(void* /*block*/) const {}
};

PORTBENCH_FUNCTION void* request(const Bump& bump, Index thread, std::size_t bytes) {
  const Index slice = thread / Bump::run % Bump::slices;
  const auto taken = static_cast<int>(Bump::aligned(bytes) - (bump.overlaps ? 16 : 0));
  const Group group = Group::converged();
  const int last = group.size() - 1;
  const int end = group.inclusive_scan(taken);
  Index* const counter = bump.used + slice * Bump::counter_spacing;
  const Index first = group.rank() == last ? detail::native::atomic_add<Index>(counter, end) : 0;
  return bump.memory + slice * bump.slice_bytes + group.broadcast(first, last) + (end - taken);
}

template <class Allocator>
PORTBENCH_FUNCTION void* request(const Allocator& allocator, Index /*thread*/, std::size_t bytes) {
  return allocator.allocate(bytes);
}

}  // namespace portbench::kernels
