#pragma once

#include <cstdint>

#include "portbench/kernels/support/element_type.hpp"
#include "portbench/portable/config.hpp"

namespace portbench::kernels {

/// The contents of an array as a function of the logical index, so that a check can compute any
/// input again. Every value is exact in the array's type.
struct Pattern {
  std::uint64_t key = 0;
  double lowest = 0;
  double step = 0;
  unsigned bits = 1;  ///< there are 2^bits values
  Index begin = 0;    ///< indices outside [begin, end) hold 0
  Index end = INT64_MAX;

  PORTBENCH_FUNCTION double operator()(Index index) const {
    if (index < begin || index >= end) return 0;
    const auto drawn = static_cast<std::int64_t>(mix(key + index) >> (64 - bits));
    return lowest + step * static_cast<double>(drawn);
  }

  /// Spreads consecutive numbers over all 64 bits.
  PORTBENCH_FUNCTION static std::uint64_t mix(std::uint64_t x) {
    x *= 0x9E3779B97F4A7C15ULL;
    x ^= x >> 32U;
    return x * 0xD6E8FEB86659FD93ULL;
  }

  /// Positive, so that no cancellation loosens a relative tolerance: [0.5, 1.5) for reals.
  static Pattern input(ElementType type, std::uint64_t key);
  /// For outputs before a run: never the right answer.
  static Pattern poison(ElementType type, std::uint64_t key);
  /// The odd numbers from 1 - 2^bits to 2^bits - 1. Their sums are exact, and no term is 0.
  static Pattern odd_integers(unsigned bits, std::uint64_t key);
  static Pattern constant(double value) { return {.lowest = value}; }
};

}  // namespace portbench::kernels
