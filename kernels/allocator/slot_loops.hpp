#pragma once

#include "portbench/kernels/allocator/audit.hpp"
#include "portbench/kernels/allocator/bump.hpp"
#include "portbench/portable/allocators.hpp"

// Loop bodies and terms over the slots that hold blocks between kernels.
namespace portbench::kernels {

template <class Allocator>
struct AllocateInto {
  Allocator allocator;
  void** slots;
  RequestSizes sizes;
  Index* failures;

  PORTBENCH_FUNCTION void operator()(Index i) const {
    void* const block = request(allocator, i, sizes(i));
    slots[i] = block;
    if (block == nullptr) detail::native::atomic_add<Index>(failures, 1);
  }
};

/// Frees the blocks of all slots, except every `kept_every`-th if that power of two is set.
template <class Allocator>
struct FreeFrom {
  Allocator allocator;
  void** slots;
  Index kept_every = 0;

  PORTBENCH_FUNCTION void operator()(Index i) const {
    if (kept_every > 0 && (i & (kept_every - 1)) == 0) return;
    allocator.deallocate(slots[i]);
    slots[i] = nullptr;
  }
};

/// Each word of a block is a hash of its request and its place. With `write` the term stamps a
/// block, and without it tells whether the block has lost its stamp.
struct Stamp {
  void* const* slots;
  RequestSizes sizes;
  bool write;

  PORTBENCH_FUNCTION Index operator()(Index i) const {
    auto* const words = static_cast<std::uint64_t*>(slots[i]);
    const Index count = words == nullptr ? 0 : static_cast<Index>(sizes(i) / sizeof(*words));
    bool damaged = false;
    for (Index k = 0; k < count; ++k) {
      if (write) words[k] = mix(i) + k;
      damaged = damaged || words[k] != mix(i) + k;
    }
    return damaged ? 1 : 0;
  }
};

/// Each thread fills its empty slots, until some thread gets a null.
template <class Allocator>
struct FillSlots {
  Allocator allocator;
  void** slots;
  Index slots_each;
  RequestSizes sizes;
  int* full;

  /// Counts all blocks, but only the bytes of requests that returned before any had failed.
  PORTBENCH_FUNCTION Holdings operator()(Index thread) const {
    using detail::native::atomic_load;
    Holdings served;
    for (Index i = thread * slots_each; i < (thread + 1) * slots_each && atomic_load(full) == 0;
         ++i) {
      if (slots[i] != nullptr) continue;
      slots[i] = allocator.allocate(sizes(i));
      if (slots[i] == nullptr) {
        detail::native::atomic_store(full, 1);
        break;
      }
      *static_cast<Index*>(slots[i]) = i;
      served = served + Holdings{1, atomic_load(full) == 0 ? static_cast<Index>(sizes(i)) : 0};
    }
    return served;
  }
};

/// 1 for a block that has lost the mark which it got when it was new.
struct LostMark {
  void* const* slots;
  PORTBENCH_FUNCTION Index operator()(Index i) const {
    const auto address = reinterpret_cast<std::uintptr_t>(slots[i]);
    const bool readable = address != 0 && address % block_alignment_bytes == 0;
    return readable && *static_cast<const Index*>(slots[i]) != i ? 1 : 0;
  }
};

template <class Allocator>
struct AskOnce {
  Allocator allocator;
  std::size_t bytes;
  int* served;
  PORTBENCH_FUNCTION void operator()(Index /*thread*/) const {
    void* const block = allocator.allocate(bytes);
    *served = block != nullptr ? 1 : 0;
    allocator.deallocate(block);
  }
};

struct HeldIn {
  void* const* slots;
  RequestSizes sizes;
  PORTBENCH_FUNCTION Holdings operator()(Index i) const {
    return slots[i] == nullptr ? Holdings{} : Holdings{1, static_cast<Index>(sizes(i))};
  }
};

}  // namespace portbench::kernels
