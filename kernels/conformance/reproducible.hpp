#pragma once

#include <bit>
#include <cmath>
#include <limits>

#include "portbench/kernels/conformance/suite.hpp"
#include "portbench/portable/reproducible.hpp"

namespace portbench::kernels::conformance {

template <class Exec>
double reproducible_sum_of(const Exec& exec, const Values& terms) {
  return reproducible_dot(exec, holding(exec, terms), holding(exec, Values(terms.size(), 1)));
}

template <class Exec>
void reproducible_dot_rounds_once(const Exec& exec) {
  using Limits = std::numeric_limits<double>;
  const double most = Limits::max();
  const double least = Limits::denorm_min();
  const std::vector<std::pair<Values, double>> sums{
      {{}, 0},
      {{1e300, 1, -1e300}, 1},
      {{1, 0x1p-53}, 1},
      {{1, 0x1p-53, least}, 1 + 0x1p-52},
      {{-1 - 0x1p-52, -0x1p-53}, -1 - 0x1p-51},
      {{least, least, -3 * least}, -least},
      {{most, most, -most}, most},
      {{most, 0x1p970}, HUGE_VAL},
      {{-HUGE_VAL, most, most}, -HUGE_VAL},
      {{HUGE_VAL, -HUGE_VAL}, Limits::quiet_NaN()},
      {{1, -Limits::quiet_NaN()}, Limits::quiet_NaN()},
      {{-0.0}, 0}};
  for (auto [terms, right] : sums) {
    for (const std::size_t length :
         {terms.size(), std::size_t{5000}}) {  // for the vector loops too
      terms.resize(length);
      const double sum = reproducible_sum_of(exec, terms);
      if (std::bit_cast<std::uint64_t>(sum) == std::bit_cast<std::uint64_t>(right)) continue;
      expect_equal("the exact sum", sum, right);
      expect("the exact sum has the right sign and payload", false);
    }
  }
}

/// The terms span 400 binary orders and cancel in pairs, all but the first. Every back end must
/// give that one's bits.
template <class Exec>
void reproducible_dot_ignores_order(const Exec& exec) {
  constexpr Index side = 301;
  Values terms(side * side, 0.1);
  for (Index k = 1; 2 * k < side * side; ++k) {
    const int range = k < 20'000 ? 20 : 400;
    terms[k] = std::ldexp(static_cast<double>(mix(k) >> 11U),
                          static_cast<int>(mix(~k) >> 40U) % range - 200);
    terms[side * side - k] = -terms[k];
  }
  const auto x = holding(exec, Shape<>{side, side}, terms);
  const auto threes = holding(exec, Shape<>{side, side}, Values(terms.size(), 3));
  expect_equal("the dot", reproducible_dot(exec, x, threes), 0.1 * 3);
  for (const Shape<>& shape :
       {Shape<>({side, side}, Layout::left), strided_shape({side, side}, {700, 2})}) {
    const On<double, Exec> moved("moved", shape);
    deep_copy(exec, moved, x);
    expect_equal("the dot in another layout", reproducible_dot(exec, moved, threes), 0.1 * 3);
  }
}

template <class Exec>
void add_reproducible_checks(Suite<Exec>& suite) {
  suite.add("blas/reproducible_dot_rounds_once", reproducible_dot_rounds_once);
  suite.add("blas/reproducible_dot_ignores_order", reproducible_dot_ignores_order);
}

}  // namespace portbench::kernels::conformance
