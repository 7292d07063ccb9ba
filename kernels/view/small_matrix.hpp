#pragma once

#include "portbench/kernels/view/blockwise.hpp"

namespace portbench::kernels {

/// for (i, j) out(i, j) = det a(i, j, :, :);   as for the Jacobians at each point of each cell.
struct Determinant {
  static constexpr int flops = 14;
  static constexpr std::array<Index, 2> block{3, 3};

  /// By the rule of Sarrus, which the kernels do not use.
  static double reference(const std::array<double, 9>& m) {
    return m[0] * m[4] * m[8] + m[1] * m[5] * m[6] + m[2] * m[3] * m[7] - m[2] * m[4] * m[6] -
           m[1] * m[3] * m[8] - m[0] * m[5] * m[7];
  }

  template <class V>
  PORTBENCH_FUNCTION static auto indexed(const V& a, Index i, Index j) {
    return a(i, j, 0, 0) * (a(i, j, 1, 1) * a(i, j, 2, 2) - a(i, j, 1, 2) * a(i, j, 2, 1)) -
           a(i, j, 0, 1) * (a(i, j, 1, 0) * a(i, j, 2, 2) - a(i, j, 1, 2) * a(i, j, 2, 0)) +
           a(i, j, 0, 2) * (a(i, j, 1, 0) * a(i, j, 2, 1) - a(i, j, 1, 1) * a(i, j, 2, 0));
  }

  /// `r` and `c` are the distances between rows and between columns.
  template <class T>
  PORTBENCH_FUNCTION static T raw(const T* m, Index r, Index c) {
    return m[0] * (m[r + c] * m[2 * r + 2 * c] - m[r + 2 * c] * m[2 * r + c]) -
           m[c] * (m[r] * m[2 * r + 2 * c] - m[r + 2 * c] * m[2 * r]) +
           m[2 * c] * (m[r] * m[2 * r + c] - m[r + c] * m[2 * r]);
  }
};

}  // namespace portbench::kernels
