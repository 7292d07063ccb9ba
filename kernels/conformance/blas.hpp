#pragma once

#include <cmath>

#include "portbench/kernels/conformance/suite.hpp"
#include "portbench/portable/blas.hpp"

namespace portbench::kernels::conformance {

template <class Exec>
On<double, Exec> scalar(const Exec& exec, double value) {
  return holding<double>(exec, Extents{}, {value});
}

template <class Exec>
void zero_beta_ignores_nan(const Exec& exec) {
  const auto x = holding<double>(exec, {1});
  const auto y = holding<double>(exec, {NAN});
  axpby(exec, 2, x, 0, y);
  expect_values("y", memory_of(exec, y), {2});
  deep_copy(exec, y, NAN);
  axpby(exec, scalar(exec, 2), x, scalar(exec, 0), y);
  expect_values("y, with coefficients in views", memory_of(exec, y), {2});
}

template <class Exec>
void zero_alpha_ignores_infinity(const Exec& exec) {
  const auto x = holding<double>(exec, {INFINITY});
  const auto y = holding<double>(exec, {3});
  axpby(exec, 0, x, 1, y);
  expect_values("y", memory_of(exec, y), {3});
  axpby(exec, scalar(exec, 0), x, scalar(exec, 1), y);
  expect_values("y, with coefficients in views", memory_of(exec, y), {3});
  scale(exec, 0, x);
  expect_values("infinity scaled by 0", memory_of(exec, x), {0});
}

template <class Exec>
void float_dot_in_double(const Exec& exec) {
  const auto x = holding<float>(exec, {4097});
  expect_equal("the dot of {4097} with itself", dot(exec, x, x), 16'785'409);
  const On<float, Exec> ones("ones", {Index{1} << 25U}, Contents::uninitialised);
  deep_copy(exec, ones, 1.0F);
  expect_equal("the dot of 2^25 ones", dot(exec, ones), 33'554'432);
}

template <class Exec>
void empty_same_and_odd(const Exec& exec) {
  const auto x = counting<double>(exec, {8});
  expect_equal("an empty dot", dot(exec, subview(x, Range{3, 3})), 0);
  axpby(exec, 2, x, 1, x);
  expect_values("axpby with x as y", memory_of(exec, x), {0, 3, 6, 9, 12, 15, 18, 21});
  const auto odd = subview(x, Range{1, 4});
  const auto even = subview(x, Range{4, 7});
  expect_equal("a dot from an odd element", dot(exec, odd, even), 3 * 12 + 6 * 15 + 9 * 18);
  axpby(exec, 1, even, -1, odd);
  expect_values("axpby from an odd element", memory_of(exec, x), {0, 9, 9, 9, 12, 15, 18, 21});
}

template <class Exec>
void other_lengths(const Exec& exec) {
  const auto two = counting<double>(exec, {2});
  const auto three = counting<double>(exec, {3});
  expect_refused("a dot of lengths 2 and 3", [&] { dot(exec, two, three); });
  expect_refused("an axpby of lengths 2 and 3", [&] { axpby(exec, 1, two, 1, three); });
  expect_refused("a coefficient of rank 1", [&] { scale(exec, two, three); });
  expect_values("y", memory_of(exec, three), {0, 1, 2});
}

template <class Exec>
void coefficient_inside_output(const Exec& exec) {
  const auto y = holding<double>(exec, {2, 3});
  expect_refused("scaling y by a view of its first element",
                 [&] { scale(exec, subview(y, 0), y); });
  scale(exec, subview(y, 0), subview(y, Range{1, 2}));
  expect_values("the rest scaled by the first", memory_of(exec, y), {2, 6});
}

template <class Exec>
void dot_repeats_its_bits(const Exec& exec) {
  const auto x = counting<double>(exec, {1'000'003});
  scale(exec, 0.1, x);
  const double first = dot(exec, x);
  for (int again = 0; again < 4; ++again) expect_equal("the same dot again", dot(exec, x), first);
}

template <class Exec>
void mixed_layouts(const Exec& exec) {
  const auto x = counting<double>(exec, {2, 3});
  const auto y = counting<double>(exec, Shape<>({2, 3}, Layout::left));
  expect_equal("a dot of right and left", dot(exec, x, y),
               0 * 0 + 1 * 2 + 2 * 4 + 3 * 1 + 4 * 3 + 5 * 5);
  axpby(exec, 10, x, 1, y);
  expect_values("y's memory", memory_of(exec, y), {0, 31, 12, 43, 24, 55});
}

template <class Exec>
void scalars_stay_on_device(const Exec& exec) {
  const auto x = holding<double>(exec, {3, 4});
  const On<double, Exec, 0> factor("factor");
  dot_into(exec, factor, x, PORTBENCH_LAMBDA(double squares) { return 50 / squares; });
  scale(exec, factor, x);
  expect_values("x scaled by 50 over its squares", memory_of(exec, x), {6, 8});
}

template <class Exec>
void integers_take_whole_coefficients(const Exec& exec) {
  const auto y = holding<int>(exec, {10});
  for (const double coefficient : {0.5, 1e10, double{NAN}})
    expect_refused("a coefficient that is no int", [&] { scale(exec, coefficient, y); });
  scale(exec, 2.0, y);
  expect_values("y", memory_of(exec, y), {20});
}

template <class Exec>
void add_blas_checks(Suite<Exec>& suite) {
  suite.add("blas/zero_beta_ignores_nan", zero_beta_ignores_nan);
  suite.add("blas/zero_alpha_ignores_infinity", zero_alpha_ignores_infinity);
  suite.add("blas/float_dot_in_double", float_dot_in_double);
  suite.add("blas/empty_same_and_odd", empty_same_and_odd);
  suite.add("blas/integers_take_whole_coefficients", integers_take_whole_coefficients);
  suite.add("blas/other_lengths", other_lengths);
  suite.add("blas/coefficient_inside_output", coefficient_inside_output);
  suite.add("blas/dot_repeats_its_bits", dot_repeats_its_bits);
  suite.add("blas/mixed_layouts", mixed_layouts);
  suite.add("blas/scalars_stay_on_device", scalars_stay_on_device);
}

}  // namespace portbench::kernels::conformance
