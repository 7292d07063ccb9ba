#include "portbench/kernels/support/sum_check.hpp"

#include <algorithm>
#include <cmath>

#include "portbench/kernels/support/reference.hpp"

namespace portbench::kernels {

double sum_tolerance(ElementType precision, Index terms) {
  const auto count = static_cast<double>(terms);
  // The worst case grows with the count, and in float it would accept anything from 2^24 terms on.
  // Rounding errors that behave as independent stay below ten times its root (Higham and Mary).
  const double roundings = precision == ElementType::f32 ? std::min(count, 10 * std::sqrt(count)) : count;
  return (roundings + 1) * unit_roundoff(precision) +
         std::min<double>(count, reference_sum_roundings) * unit_roundoff(ElementType::f64);
}

bench::Outcome SumCheck::exact_pass() const {
  // Products of mixed sign keep every partial sum far below 2^24, where a float stops being exact.
  // Squares do not, so in float they take several passes, each with 2^24 ones among zeros.
  const Index elements = x.geometry().elements();
  const bool in_windows = &x == &y && precision == ElementType::f32;
  const Index window = in_windows ? Index{1} << 24U : std::max<Index>(elements, 1);
  for (Index begin = 0; begin == 0 || begin < elements; begin += window) {
    Pattern pattern = Pattern::odd_integers(in_windows ? 1 : 2, x.key());
    pattern.begin = begin;
    pattern.end = std::min(elements, begin + window);
    x.fill(pattern);
    if (&y != &x) y.fill(Pattern::odd_integers(2, y.key()));
    const double expected = reference_dot(x.pattern(), y.pattern(), begin, pattern.end);
    const double actual = compute();
    if (actual != expected) {
      return {.mismatch = {{"the exact sum of small integers", std::nullopt, expected, actual}}};
    }
  }
  return {};
}

bench::Outcome SumCheck::rounded_pass() const {
  const Index elements = x.geometry().elements();
  x.fill_input();
  if (&y != &x) y.fill_input();
  const double expected = reference_dot(x.pattern(), y.pattern(), 0, elements);
  const double actual = compute();
  bench::Outcome outcome{elements, relative_error(expected, actual),
                         sum_tolerance(precision, elements)};
  if (outcome.max_error > outcome.tolerance) {
    outcome.mismatch = {"the sum", std::nullopt, expected, actual};
  }
  return outcome;
}

}  // namespace portbench::kernels
