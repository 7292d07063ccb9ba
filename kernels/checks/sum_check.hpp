#pragma once

#include <functional>
#include <utility>

#include "portbench/kernels/arrays/array.hpp"

namespace portbench::kernels {

/// The two passes that check a dot product of `x` and `y`, which may be one array. `compute` runs
/// the kernel on their present contents and gives its sum, which it adds up in `precision`.
class SumCheck {
 public:
  SumCheck(Array& x, Array& y, ElementType precision, std::function<double()> compute,
           bool is_exact = false)
      : x_(x), y_(y), precision_(precision), compute_(std::move(compute)), is_exact_(is_exact) {}

  /// On small integers, where any order of adding is exact: one lost term fails, at any size.
  bench::Outcome exact_pass() const;

  /// On the timed inputs, within the rounding-error bound. It leaves the run's results in place.
  bench::Outcome rounded_pass() const;

 private:
  bench::Outcome pass_on(const Pattern& left, const Pattern& right) const;

  Array& x_;
  Array& y_;
  ElementType precision_;
  std::function<double()> compute_;
  bool is_exact_;  // every bit of the sum is prescribed
};

/// The bound on the relative error of a sum of `terms` positive products, added in any order.
double sum_tolerance(ElementType precision, Index terms);

}  // namespace portbench::kernels
