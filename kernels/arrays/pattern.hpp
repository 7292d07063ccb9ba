#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "portbench/kernels/arrays/element_type.hpp"
#include "portbench/kernels/arrays/permutation.hpp"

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

  /// One element in four takes one of the first `special_count` of these instead.
  std::array<double, 8> specials{};
  unsigned special_count = 0;

  /// If `sharing` is set, the values are indices instead: `order(i) / sharing`.
  Permutation order;
  Index sharing = 0;

  PORTBENCH_FUNCTION bool is_plain() const { return special_count == 0 && sharing == 0; }

  PORTBENCH_FUNCTION double plain(Index index) const {
    const auto drawn = static_cast<std::int64_t>(mix(key + index) >> (64 - bits));
    const double value = lowest + step * static_cast<double>(drawn);
    return static_cast<std::uint64_t>(index - begin) < static_cast<std::uint64_t>(end - begin)
               ? value
               : 0;
  }

  PORTBENCH_FUNCTION double operator()(Index index) const {
    if (is_plain()) return plain(index);
    if (sharing > 0) {
      const Index element = order(index) / sharing;
      return static_cast<double>(element);
    }
    const std::uint64_t drawn = mix(~key + index) >> 40U;
    return drawn % 4 == 0 ? specials[drawn / 4 % special_count] : plain(index);
  }

  /// Many values at once, with vector instructions where it can.
  void evaluate(std::span<const Index> indices, double* values) const;

  /// Positive, so that no cancellation loosens a relative tolerance: [0.5, 1.5) for reals.
  static Pattern input(ElementType type, std::uint64_t key);
  /// `input` among zeros of both signs, a subnormal, a tiny and a huge number; and unless `finite`,
  /// among infinities and NaN.
  static Pattern special(ElementType type, std::uint64_t key, bool finite);
  /// For outputs before a run: never the right answer.
  static Pattern poison(ElementType type, std::uint64_t key);
  /// The odd numbers from 1 - 2^bits to 2^bits - 1. Their sums are exact, and no term is 0.
  static Pattern odd_integers(unsigned bits, std::uint64_t key);
  static Pattern constant(double value) { return {.lowest = value}; }
};

}  // namespace portbench::kernels
