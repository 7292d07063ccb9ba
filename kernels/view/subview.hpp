#pragma once

#include "portbench/kernels/view/blockwise.hpp"
#include "portbench/portable/subview.hpp"

namespace portbench::kernels {

/// for (i, j) { row = a(i, j, :);  tail = row(2:4);  out(i, j) = row(0) + 2 row(1) + 4 tail(0) + 8
/// tail(1); }
///
/// The weights make a slice that is off by one give another sum.
struct SliceSum {
  static constexpr int flops = 6;
  static constexpr std::array<Index, 1> block{4};

  static double reference(const std::array<double, 4>& v) {
    return v[0] + 2 * v[1] + 4 * v[2] + 8 * v[3];
  }

  template <class V>
  PORTBENCH_FUNCTION static auto indexed(const V& a, Index i, Index j) {
    const auto row = subview(a, i, j, All{});
    const auto tail = subview(row, Range{2, 4});
    return row(0) + 2 * row(1) + 4 * tail(0) + 8 * tail(1);
  }

  template <class T>
  PORTBENCH_FUNCTION static T raw(const T* row, Index /*row_step*/, Index step) {
    return row[0] + 2 * row[step] + 4 * row[2 * step] + 8 * row[3 * step];
  }
};

}  // namespace portbench::kernels
