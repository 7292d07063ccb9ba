#pragma once

#include <cstddef>

#include "portbench/portable/view.hpp"

namespace portbench {

/// The memory that the threads of a team share: shared memory on CUDA.
struct ScratchSpace {
  static constexpr bool host_accessible = true;
  static constexpr bool device_accessible = true;
};

inline constexpr std::size_t scratch_alignment_bytes = 16;

/// The scratch memory that one view of this shape takes. Add them up for several.
template <class T>
std::size_t scratch_bytes(const Shape<>& shape) {
  constexpr std::size_t unit = scratch_alignment_bytes;
  return (required_bytes<T>(shape) + unit - 1) / unit * unit;
}

/// A loop over teams of threads. On CPU back ends a team has one thread, whatever is asked for.
struct Teams {
  Index count = 0;
  int threads = 128;
  std::size_t scratch_bytes = 0;  ///< for each team
};

/// The argument of a team loop's body. It tells a thread its place in its team.
class Team {
 public:
  PORTBENCH_FUNCTION Team(Index index, int thread, int threads, std::byte* scratch,
                          std::size_t scratch_bytes)
      : index_(index),
        thread_(thread),
        threads_(threads),
        free_(scratch),
        free_bytes_(scratch_bytes) {}

  PORTBENCH_FUNCTION Index index() const { return index_; }
  PORTBENCH_FUNCTION int thread() const { return thread_; }
  PORTBENCH_FUNCTION int threads() const { return threads_; }

  /// Waits for all threads of the team, which must all call it. Afterwards each sees what the
  /// others wrote.
  PORTBENCH_FUNCTION void barrier() const { detail::native::team_barrier(); }

  /// Returns an uninitialised view of the next part of the scratch memory. Threads that ask in the
  /// same order get the same views. If the scratch memory is too small, it throws on the host, and
  /// returns an empty view in a GPU kernel.
  template <class T, int Rank = dynamic_rank>
    requires(alignof(T) <= scratch_alignment_bytes)
  PORTBENCH_FUNCTION View<T, Rank, ScratchSpace, Traits::unmanaged> scratch(
      const Shape<Rank>& shape) {
    constexpr std::size_t unit = scratch_alignment_bytes;
    if (static_cast<std::size_t>(shape.span()) > free_bytes_ / sizeof(T)) {
      detail::native::fail(
          "%lld elements of %lld bytes do not fit the %lld bytes of scratch memory left",
          shape.span(), sizeof(T), static_cast<Index>(free_bytes_));
      return {};
    }
    T* const data = reinterpret_cast<T*>(free_);
    const std::size_t wanted = (shape.span() * sizeof(T) + unit - 1) / unit * unit;
    const std::size_t taken = wanted < free_bytes_ ? wanted : free_bytes_;
    free_ += taken;
    free_bytes_ -= taken;
    return {data, shape};
  }

 private:
  Index index_;
  int thread_;
  int threads_;
  std::byte* free_;
  std::size_t free_bytes_;
};

}  // namespace portbench
