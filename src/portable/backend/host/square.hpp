#pragma once

#include <cstddef>
#include <cstring>
#include <utility>

#include "portbench/portable/config.hpp"

namespace portbench::detail {

/// The width that every processor has.
inline constexpr int vector_bytes = 16;

/// As many rows of a matrix as one vector has elements.
template <class T>
struct Square {
  static constexpr int side = vector_bytes / sizeof(T);
  using Row [[gnu::vector_size(vector_bytes)]] = T;

  template <int Half, int... K>
  static Row interleave(Row a, Row b, std::integer_sequence<int, K...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (Half * side / 2 + K / 2 + K % 2 * side)...);
  }

  /// Each round of interleaving moves one bit of the row's number into the lane's.
  __attribute__((always_inline)) void transpose() {
    constexpr std::make_integer_sequence<int, side> lanes;
#pragma GCC unroll 4
    for (int round = 1; round < side; round *= 2) {
      const Square before = *this;
#pragma GCC unroll 8
      for (int k = 0; k < side / 2; ++k) {
        rows[2 * k] = interleave<0>(before.rows[k], before.rows[k + side / 2], lanes);
        rows[2 * k + 1] = interleave<1>(before.rows[k], before.rows[k + side / 2], lanes);
      }
    }
  }

  /// Reads a row at each of the first offsets, and writes a column at each of the second.
  __attribute__((always_inline)) static void move(const std::byte* from, const Index* row_from,
                                                  std::byte* to, const Index* column_to) {
    Square square;
#pragma GCC unroll 16
    for (int k = 0; k < side; ++k) std::memcpy(&square.rows[k], from + row_from[k], vector_bytes);
    square.transpose();
#pragma GCC unroll 16
    for (int k = 0; k < side; ++k) std::memcpy(to + column_to[k], &square.rows[k], vector_bytes);
  }

  Row rows[side];
};

}  // namespace portbench::detail
