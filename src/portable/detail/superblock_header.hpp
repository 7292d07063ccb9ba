#pragma once

#include <cstdint>

#include "portbench/portable/detail/size_classes.hpp"

namespace portbench::detail {

/// The state of one superblock, in one word. Between two renewals the counts only rise, so takers
/// and givers each need one addition, and never have to try again because of each other.
/// All zeros is an empty superblock of the smallest size class.
struct SuperblockHeader {
  static constexpr int most_blocks_shift = 20;
  static constexpr int freed_shift = 26;  // `claimed` has room for all threads to overshoot
  static constexpr int class_shift = freed_shift + most_blocks_shift + 1;
  static constexpr int version_shift = class_shift + size_classes::bits;

  std::uint64_t word;

  /// Tickets drawn. Those below the capacity are good for one block each.
  PORTBENCH_FUNCTION std::uint32_t claimed() const { return field(0, freed_shift); }
  PORTBENCH_FUNCTION std::uint32_t freed() const { return field(freed_shift, class_shift); }
  PORTBENCH_FUNCTION int size_class() const {
    return static_cast<int>(field(class_shift, version_shift));
  }
  /// Counts the renewals, and wraps.
  PORTBENCH_FUNCTION std::uint32_t version() const { return field(version_shift, 64); }

  /// How many of `wanted` more tickets are good.
  PORTBENCH_FUNCTION std::uint32_t grants(std::uint32_t wanted, std::uint32_t capacity) const {
    const std::uint32_t left = claimed() < capacity ? capacity - claimed() : 0;
    return wanted < left ? wanted : left;
  }

  PORTBENCH_FUNCTION std::uint32_t live(std::uint32_t capacity) const {
    return (claimed() < capacity ? claimed() : capacity) - freed();
  }

  PORTBENCH_FUNCTION SuperblockHeader renewed(int new_class, std::uint32_t new_claimed,
                                              std::uint32_t new_freed) const {
    return {(std::uint64_t{version() + 1} << version_shift) |
            (static_cast<std::uint64_t>(new_class) << class_shift) |
            (std::uint64_t{new_freed} << freed_shift) | new_claimed};
  }

 private:
  PORTBENCH_FUNCTION std::uint32_t field(int from, int to) const {
    return static_cast<std::uint32_t>(word >> from) & ((1U << (to - from)) - 1);
  }
};

}  // namespace portbench::detail
