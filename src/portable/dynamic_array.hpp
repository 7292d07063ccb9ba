#pragma once

#include <new>
#include <type_traits>

#include "portbench/portable/allocators.hpp"
#include "portbench/portable/placement.hpp"

namespace portbench {
namespace detail {

/// An allocator argument must outlive the array. Only an allocator without state may be a
/// temporary.
template <class A>
class AllocatorRef {
 public:
  AllocatorRef() = default;
  PORTBENCH_FUNCTION AllocatorRef(const A& allocator) : allocator_(&allocator) {}
  AllocatorRef(A&&)
    requires(!std::is_empty_v<A>)
  = delete;

  PORTBENCH_FUNCTION decltype(auto) get() const {
    if constexpr (std::is_empty_v<A>) {
      return A{};
    } else {
      return *allocator_;
    }
  }

 private:
  const A* allocator_ = nullptr;
};

}  // namespace detail

/// An array that one thread of a kernel allocates and frees, such as the derivatives of a number.
/// It is null, and has size 0, if 0 elements are asked for or the allocator has no room.
///
/// With any placement but `thread`, all members of `group` must construct their arrays in the same
/// call. Their sizes may differ, and a `shared` array gets the largest size. Each lane may release
/// its array at any time, and the last one frees the block. If one block cannot hold a `packed` or
/// `interleaved` group, each lane gets a block of its own.
template <class T, Placement P = Placement::thread, KernelAllocator A = DefaultAllocator>
  requires(alignof(T) <= alignment_bytes)
class DynamicArray {
 public:
  DynamicArray() = default;

  /// Elements of class type are constructed even if `uninitialised`.
  PORTBENCH_FUNCTION DynamicArray(detail::AllocatorRef<A> allocator, Index size,
                                  Contents contents = Contents::zeroed,
                                  const Group& group = Group::converged())
      : DynamicArray() {
    acquire(allocator, size, group);
    construct([contents](void* at, Index) {
      contents == Contents::zeroed ? ::new (at) T() : ::new (at) T;
    });
  }

  /// Copies `from[0]`, `from[stride]` and so on. With `shared` placement, all members pass the same
  /// source and size.
  PORTBENCH_FUNCTION DynamicArray(detail::AllocatorRef<A> allocator, const T* from, Index size,
                                  Index stride = 1, const Group& group = Group::converged())
      : DynamicArray() {
    acquire(allocator, size, group);
    construct([from, stride](void* at, Index i) { ::new (at) T(from[i * stride]); });
  }

  PORTBENCH_FUNCTION DynamicArray(DynamicArray&& other) noexcept : held_(other.held_) {
    other.held_ = {};
  }

  PORTBENCH_FUNCTION DynamicArray& operator=(DynamicArray&& other) noexcept {
    const Held taken = other.held_;
    other.held_ = {};
    release();
    held_ = taken;
    return *this;
  }

  PORTBENCH_FUNCTION ~DynamicArray() { release(); }

  PORTBENCH_FUNCTION explicit operator bool() const { return held_.data != nullptr; }
  PORTBENCH_FUNCTION Index size() const { return held_.size; }
  /// Element i is at `data()[i * stride()]`.
  PORTBENCH_FUNCTION T* data() const { return held_.data; }
  PORTBENCH_FUNCTION Index stride() const { return P == Placement::interleaved ? held_.stride : 1; }
  /// The lanes that have their elements in the same block.
  PORTBENCH_FUNCTION Group group() const { return held_.group; }

  PORTBENCH_FUNCTION T& operator[](Index i) const {
    if (checked_build && (i < 0 || i >= size()))
      detail::native::fail("index %lld is outside a dynamic array of %lld", i, size());
    return data()[i * stride()];
  }

  template <class Visit>
  PORTBENCH_FUNCTION void for_own_elements(const Visit& visit) const {
    portbench::for_own_elements<P>(size(), group(), visit);
  }

  // With `shared` placement, every member of the group must call these.

  PORTBENCH_FUNCTION void copy_from(const T* from, Index from_stride = 1) const {
    copy_elements<P>(data(), stride(), from, from_stride, size(), group());
  }
  PORTBENCH_FUNCTION void copy_to(T* to, Index to_stride = 1) const {
    copy_elements<P, T>(to, to_stride, data(), stride(), size(), group());
  }
  PORTBENCH_FUNCTION void zero() const { zero_elements<P>(data(), stride(), size(), group()); }

  /// Destroys the elements and releases the block. The array is then null.
  PORTBENCH_FUNCTION void release() {
    if (held_.data == nullptr) return;
    if constexpr (P != Placement::shared) destroy(0, 1);
    const bool has_partners = P != Placement::thread && held_.users != nullptr;
    const Group leaving =
        has_partners ? Group::converged().matching(reinterpret_cast<std::uintptr_t>(held_.users))
                     : Group::alone();
    if (!has_partners || are_last(leaving)) {
      if constexpr (P == Placement::shared && !std::is_trivially_destructible_v<T>) {
        destroy(leaving.rank(), leaving.size());
        leaving.sync();
      }
      for (int k = leaving.rank(); k < (has_partners ? 2 : 1); k += leaving.size())
        held_.allocator.get().deallocate(k == 0 ? held_.block : held_.users);
    }
    held_ = {};
  }

 private:
  struct Held {
    detail::AllocatorRef<A> allocator;
    void* block = nullptr;
    /// A small block of its own. In the array's, it would double that of any power of two.
    std::uint64_t* users = nullptr;
    T* data = nullptr;
    Index size = 0;
    int stride = 1;
    Group group = Group::alone();
  };

  static constexpr std::size_t alignment = alignof(T) > block_alignment_bytes
                                               ? alignof(T)
                                               : block_alignment_bytes;
  /// So that the bytes of a whole warp cannot overflow.
  static constexpr Index max_size = PTRDIFF_MAX / 64 / sizeof(T);

  PORTBENCH_FUNCTION void acquire(detail::AllocatorRef<A> allocator, Index size,
                                  const Group& callers) {
    if (size < 0) detail::native::fail("a dynamic array cannot have %lld elements", size);
    const bool wants = size > 0 && size <= max_size;
    held_.allocator = allocator;
    if constexpr (P != Placement::thread) {
      const auto source = reinterpret_cast<std::uintptr_t>(allocator.get().identity());
      const Group group = callers.split(wants).matching(source);
      if (wants && group.size() > 1 && (acquire_together(size, group) || P == Placement::shared))
        return;
    }
    if (!wants) return;
    held_.block = allocator.get().allocate(size * sizeof(T), alignment);
    held_.data = static_cast<T*>(held_.block);
    held_.size = held_.block == nullptr ? 0 : size;
  }

  PORTBENCH_FUNCTION bool acquire_together(Index size, const Group& group) {
    Index total = 0;
    Index offset = 0;
    if constexpr (P == Placement::packed) {
      const Index end = group.inclusive_scan(size);
      total = group.broadcast(end, group.size() - 1);
      offset = end - size;
    } else if constexpr (P == Placement::interleaved) {
      total = group.max(size) * Group::width();
      offset = Group::lane();
    } else {
      total = size = group.max(size);
    }
    const int rank = group.rank();
    // Where no small block is to be had for the count of users, one of the array's size may be.
    void* mine = nullptr;
    for (int attempt = 0; attempt < (rank < 2 ? rank + 1 : 0) && mine == nullptr; ++attempt) {
      const std::size_t bytes = attempt < rank ? sizeof(std::uint64_t) : total * sizeof(T);
      mine = held_.allocator.get().allocate(bytes, alignment);
    }
    void* const block = group.broadcast(mine, 0);
    auto* const users = static_cast<std::uint64_t*>(group.broadcast(mine, 1));
    if (block == nullptr || users == nullptr) {
      held_.allocator.get().deallocate(mine);
      group.sync();
      return false;
    }
    if (rank == 1) *users = group.size();
    group.sync();
    held_ = {held_.allocator, block, users, static_cast<T*>(block) + offset, size,
             Group::width(),  group};
    return true;
  }

  /// If a constructor throws, the size tells the destructor how far it got.
  template <class Make>
  PORTBENCH_FUNCTION void construct(const Make& make) {
    const Index wanted = held_.size;
    held_.size = 0;
    portbench::for_own_elements<P>(wanted, group(), [&](Index i) {
      make(data() + i * stride(), i);
      held_.size = i + 1;
    });
    held_.size = wanted;
    if constexpr (P == Placement::shared) group().sync();
  }

  PORTBENCH_FUNCTION void destroy(Index first, Index step) const {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      for (Index i = first; i < size(); i += step) data()[i * stride()].~T();
    }
  }

  /// If so, they see all that the other users did.
  PORTBENCH_FUNCTION bool are_last(const Group& leaving) const {
    leaving.sync();
    if (leaving.size() == held_.group.size()) return true;
    const auto count = static_cast<std::uint64_t>(leaving.size());
    bool last = false;
    if (leaving.rank() == 0) {
      detail::native::before_giving();
      last = detail::native::add_to_word(held_.users, ~count + 1) == count;
      detail::native::after_taking();
    }
    leaving.sync();
    return leaving.broadcast(last);
  }

  Held held_;
};

}  // namespace portbench
