#include "portbench/kernels/checks/sum_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "portbench/kernels/checks/reference.hpp"

namespace portbench::kernels {

double sum_tolerance(ElementType precision, Index terms) {
  const auto count = static_cast<double>(terms);
  // The worst case grows with the count, and in float it would accept anything from 2^24 terms on.
  // Rounding errors that behave as independent stay below ten times its root (Higham and Mary).
  const double roundings =
      precision == ElementType::f32 ? std::min(count, 10 * std::sqrt(count)) : count;
  return (roundings + 1) * unit_roundoff(precision) +
         std::min<double>(count, reference_sum_roundings) * unit_roundoff(ElementType::f64);
}

bench::Outcome SumCheck::exact_pass() const {
  // Products of mixed sign keep every partial sum far below 2^24, where a float stops being exact.
  // Squares do not, so in float they take several passes, each with 2^24 ones among zeros.
  const Index elements = x_.geometry().elements();
  const bool in_windows = &x_ == &y_ && precision_ == ElementType::f32;
  const Index window = in_windows ? Index{1} << 24U : std::max<Index>(elements, 1);
  for (Index begin = 0; begin == 0 || begin < elements; begin += window) {
    Pattern pattern = Pattern::odd_integers(in_windows ? 1 : 2, x_.key());
    pattern.begin = begin;
    pattern.end = std::min(elements, begin + window);
    x_.fill(pattern);
    if (&y_ != &x_) y_.fill(Pattern::odd_integers(2, y_.key()));
    const double expected = reference_dot(x_.pattern(), y_.pattern(), begin, pattern.end);
    const double actual = compute_();
    if (actual != expected) {
      return {.mismatch = {{"the exact sum of small integers", std::nullopt, expected, actual}}};
    }
  }
  return {};
}

bench::Outcome SumCheck::rounded_pass() const {
  if (x_.input().special_count == 0) return pass_on(x_.input(), y_.input());
  // One NaN or infinity decides the sum, and would hide what the other special values do.
  const bench::Outcome swamped = pass_on(x_.input(), y_.input());
  bench::Outcome outcome = pass_on(Pattern::special(x_.type(), x_.key(), true),
                                   Pattern::special(y_.type(), y_.key(), true));
  outcome.require(swamped);
  return outcome;
}

bench::Outcome SumCheck::pass_on(const Pattern& left, const Pattern& right) const {
  const Index elements = x_.geometry().elements();
  x_.fill(left);
  if (&y_ != &x_) y_.fill(right);
  const double expected = is_exact_ ? exact_reference_dot(left, y_.pattern(), elements)
                                    : reference_dot(left, y_.pattern(), 0, elements);
  const double actual = compute_();
  bench::Outcome outcome{elements, relative_error(expected, actual),
                         is_exact_ ? 0 : sum_tolerance(precision_, elements)};
  // Products that underflow are off by an absolute amount.
  const double underflow =
      static_cast<double>(elements) * std::numeric_limits<double>::denorm_min();
  if (!is_exact_ && std::abs(actual - expected) <= underflow) outcome.max_error = 0;
  if (outcome.max_error > outcome.tolerance) {
    outcome.mismatch = {"the sum", std::nullopt, expected, actual};
  }
  return outcome;
}

}  // namespace portbench::kernels
