#pragma once

#include <bit>
#include <concepts>
#include <limits>

#include "portbench/portable/backend/intrinsics.hpp"

namespace portbench::detail {

/// Division by a fixed number as a multiply, an add and a shift (Granlund and Montgomery's
/// round-up method). Divisor and dividend must leave the top bit of `U` clear, so the add fits.
template <std::unsigned_integral U>
class Divider {
 public:
  static constexpr U largest = std::numeric_limits<U>::max() / 2;

  Divider() = default;

  explicit Divider(U divisor) : divisor_(divisor), shift_(std::bit_width(U{divisor - 1})) {
    const __uint128_t excess = (__uint128_t{1} << shift_) - divisor;
    multiplier_ = static_cast<U>((excess << std::numeric_limits<U>::digits) / divisor + 1);
  }

  /// Leaves the quotient in `value` and returns the remainder.
  PORTBENCH_FUNCTION U split(U& value) const {
    const U quotient = (native::multiply_high(value, multiplier_) + value) >> shift_;
    const U remainder = value - quotient * divisor_;
    value = quotient;
    return remainder;
  }

 private:
  U divisor_ = 1;
  U multiplier_ = 1;
  unsigned shift_ = 0;
};

}  // namespace portbench::detail
