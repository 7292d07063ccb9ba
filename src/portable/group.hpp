#pragma once

#include <cstdint>
#include <type_traits>

#include "portbench/portable/backend/lanes.hpp"

namespace portbench {

/// A subset of the lanes (threads) of one warp. On CPU back ends it is the calling thread alone.
/// `sync`, and each function that takes a value or a condition, must be called by every member.
class Group {
 public:
  /// The lanes that execute this call at the same time. That may be fewer than those that took the
  /// same branch, so keep the group if you need it again.
  PORTBENCH_FUNCTION static Group converged() { return Group(detail::native::converged_lanes()); }

  PORTBENCH_FUNCTION static Group alone() { return Group(1U << lane()); }

  /// The number of lanes in a warp: 32 on CUDA, 1 on the CPU.
  PORTBENCH_FUNCTION static int width() { return detail::native::warp_width; }
  /// The caller's place in its warp.
  PORTBENCH_FUNCTION static int lane() { return detail::native::this_lane(); }

  PORTBENCH_FUNCTION int size() const { return detail::native::count_bits(lanes_); }
  /// The caller's place among the members, in the order of their lanes.
  PORTBENCH_FUNCTION int rank() const { return detail::native::count_bits(lower_lanes()); }

  /// The members that pass the same key as the caller.
  PORTBENCH_FUNCTION Group matching(std::uint64_t key) const {
    return Group(detail::native::lanes_matching(lanes_, key));
  }

  /// The members whose condition has the same value as the caller's.
  PORTBENCH_FUNCTION Group split(bool condition) const {
    const std::uint32_t holds = detail::native::lanes_where(lanes_, condition);
    return Group(condition ? holds : lanes_ & ~holds);
  }

  /// Waits for all members. Afterwards each sees what the others wrote.
  PORTBENCH_FUNCTION void sync() const { detail::native::sync_lanes(lanes_); }

  /// Returns the value that the member with this rank passed.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  PORTBENCH_FUNCTION T broadcast(const T& value, int rank = 0) const {
    if (is_whole()) return detail::native::value_of_lane(lanes_, value, rank);
    std::uint32_t rest = lanes_;
    for (; rank > 0; --rank) rest &= rest - 1;
    return detail::native::value_of_lane(lanes_, value, detail::native::lowest_bit(rest));
  }

  template <class T>
  PORTBENCH_FUNCTION T sum(const T& value) const {
    return of_last(scan(value, Plus{}));
  }

  template <class T>
  PORTBENCH_FUNCTION T max(const T& value) const {
    return of_last(scan(value, Larger{}));
  }

  /// The sum over the members up to and including the caller.
  template <class T>
  PORTBENCH_FUNCTION T inclusive_scan(const T& value) const {
    return scan(value, Plus{});
  }

  /// The sum over the members before the caller.
  template <class T>
  PORTBENCH_FUNCTION T exclusive_scan(const T& value) const {
    const int before = previous_lane();
    const T theirs =
        detail::native::value_of_lane(lanes_, scan(value, Plus{}), before < 0 ? lane() : before);
    return before < 0 ? T{} : theirs;
  }

 private:
  struct Plus {
    template <class T>
    PORTBENCH_FUNCTION T operator()(const T& a, const T& b) const {
      return a + b;
    }
  };

  struct Larger {
    template <class T>
    PORTBENCH_FUNCTION T operator()(const T& a, const T& b) const {
      return a < b ? b : a;
    }
  };

  PORTBENCH_FUNCTION explicit Group(std::uint32_t lanes) : lanes_(lanes) {}

  PORTBENCH_FUNCTION bool is_whole() const { return size() == width(); }
  PORTBENCH_FUNCTION std::uint32_t lower_lanes() const { return lanes_ & ((1U << lane()) - 1); }

  PORTBENCH_FUNCTION int previous_lane() const {
    return lower_lanes() == 0 ? -1 : detail::native::highest_bit(lower_lanes());
  }

  template <class T>
  PORTBENCH_FUNCTION T of_last(const T& value) const {
    return detail::native::value_of_lane(lanes_, value, detail::native::highest_bit(lanes_));
  }

  /// Each step doubles the distance, in members, to the lane that one reads from. So the members
  /// need not be neighbours.
  template <class T, class Join>
  PORTBENCH_FUNCTION T scan(T value, Join join) const {
    int before = previous_lane();
    for (int reach = 1; reach < size(); reach *= 2) {
      const int from = before < 0 ? lane() : before;
      const T theirs = detail::native::value_of_lane(lanes_, value, from);
      if (before >= 0) value = join(theirs, value);
      before = detail::native::value_of_lane(lanes_, before, from);
    }
    return value;
  }

  std::uint32_t lanes_;
};

}  // namespace portbench
