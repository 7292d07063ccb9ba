#pragma once

#include <cstdint>
#include <cstring>

#include "portbench/portable/config.hpp"

namespace portbench::detail {

/// A sum of doubles without any rounding, as one long integer in units of the smallest subnormal.
/// So the order of the terms cannot matter. Each word holds a digit of 32 bits and has room for the
/// carries of 2^31 terms.
struct ExactSum {
  using Word = long long;

  static constexpr int digits = 68;    ///< 2098 bits for any double, and 63 for their number
  static constexpr int nans = digits;  ///< with the next two, words that count special terms
  static constexpr int positive_infinities = digits + 1;
  static constexpr int negative_infinities = digits + 2;
  static constexpr int word_count = digits + 3;

  Word words[word_count];

  /// Calls `add(word, amount)` for each word that the term changes.
  template <class Add>
  PORTBENCH_FUNCTION static void split(double term, const Add& add) {
    std::uint64_t bits = 0;
    memcpy(&bits, &term, sizeof(bits));
    const auto exponent = static_cast<unsigned>(bits >> 52U) & 0x7FFU;
    const std::uint64_t fraction = bits & ((std::uint64_t{1} << 52U) - 1);
    const Word sign = bits >> 63U != 0 ? -1 : 1;
    if (exponent == 0x7FF)
      return add(fraction != 0 ? nans : (sign > 0 ? positive_infinities : negative_infinities), 1);
    const std::uint64_t mantissa = exponent == 0 ? fraction : fraction | std::uint64_t{1} << 52U;
    if (mantissa == 0) return;
    const unsigned position = exponent == 0 ? 0 : exponent - 1;
    const auto word = static_cast<int>(position / 32);
    const std::uint64_t upper = mantissa >> (32 - position % 32);
    add(word, sign * static_cast<std::uint32_t>(mantissa << position % 32));
    add(word + 1, sign * static_cast<std::uint32_t>(upper));
    add(word + 2, sign * static_cast<Word>(upper >> 32U));
  }

  PORTBENCH_FUNCTION void add(double term) {
    split(term, [this](int word, Word amount) { words[word] += amount; });
  }

  /// Leaves each digit but the last in 0 to 2^32 - 1. The last one then has the sign.
  PORTBENCH_FUNCTION void carry() {
    for (int k = 0; k + 1 < digits; ++k) {
      words[k + 1] += words[k] >> 32;
      words[k] &= 0xFFFF'FFFF;
    }
  }

  /// The nearest double, with ties to even. It changes the words.
  PORTBENCH_FUNCTION double rounded() {
    constexpr std::uint64_t infinity = std::uint64_t{0x7FF} << 52U;
    const bool is_above = words[positive_infinities] != 0;
    const bool is_below = words[negative_infinities] != 0;
    carry();
    const bool is_negative = is_below || (!is_above && words[digits - 1] < 0);
    for (int k = 0; k < digits && is_negative; ++k) words[k] = -words[k];
    carry();
    std::uint64_t bits = is_above || is_below ? infinity : magnitude_bits();
    bits = (bits < infinity ? bits : infinity) | std::uint64_t{is_negative} << 63U;
    if (words[nans] != 0 || (is_above && is_below)) bits = infinity | std::uint64_t{1} << 51U;
    double result = 0;
    memcpy(&result, &bits, sizeof(bits));
    return result;
  }

 private:
  /// A mantissa's leading bit adds 1 to the exponent, and a carry out of it adds 1 more.
  PORTBENCH_FUNCTION std::uint64_t magnitude_bits() const {
    int top = digits - 1;
    while (top > 2 && words[top] == 0) --top;
    auto head = static_cast<__uint128_t>(words[top]) << 64U |
                static_cast<__uint128_t>(words[top - 1]) << 32U |
                static_cast<__uint128_t>(words[top - 2]);
    bool has_more = false;
    for (int k = 0; k < top - 2; ++k) has_more = has_more || words[k] != 0;
    auto position = 32 * static_cast<std::uint64_t>(top - 2);
    bool is_half = false;
    for (; head >> 53U != 0; head >>= 1U, ++position) {
      has_more = has_more || is_half;
      is_half = (head & 1U) != 0;
    }
    const auto mantissa = static_cast<std::uint64_t>(head);
    return (position << 52U) + mantissa + (is_half && (has_more || mantissa % 2 == 1) ? 1 : 0);
  }
};

}  // namespace portbench::detail
