#pragma once

#include <cstdint>

#include "portbench/portable/backend/intrinsics.hpp"
#include "portbench/portable/backend/lanes.hpp"

// The sizes of a pool's blocks, in units of its smallest block. Class p below 32 has 2^p units.
// Each further 32 take an eighth off that, up to three eighths: those are the fine classes.
namespace portbench::detail::size_classes {

inline constexpr int bits = 7;
inline constexpr int count = 1 << bits;

PORTBENCH_FUNCTION int power_of(int size_class) { return size_class & 31; }
PORTBENCH_FUNCTION int eighths_off(int size_class) { return size_class >> 5; }

/// The smallest class that holds `units`, from 1 to 2^20.
PORTBENCH_FUNCTION int holding(std::uint32_t units) {
  const int power = native::highest_bit(2 * units - 1);
  return power + 32 * static_cast<int>(((1U << power) - units) * 8 >> power);
}

PORTBENCH_FUNCTION std::uint32_t units_of(int size_class) {
  return static_cast<std::uint32_t>(8 - eighths_off(size_class)) << power_of(size_class) >> 3U;
}

/// 2^31 over the share of its power of two that a class has, rounded down.
PORTBENCH_FUNCTION std::uint32_t reciprocal(int size_class) {
  const bool is_odd = (size_class & 32) != 0;
  return size_class < 64 ? (is_odd ? 0x92492492U : 0x80000000U)
                         : (is_odd ? 0xCCCCCCCCU : 0xAAAAAAAAU);
}

/// How many whole blocks 2^`shift` units hold.
PORTBENCH_FUNCTION std::uint32_t blocks_in_power(int shift, int size_class) {
  return reciprocal(size_class) >> (31 - shift + power_of(size_class));
}

/// The number of the block that holds a unit, below 2^20.
PORTBENCH_FUNCTION std::uint32_t block_of_unit(std::uint32_t unit, int size_class) {
  return native::multiply_high(2 * unit + 1, reciprocal(size_class)) >> power_of(size_class);
}

/// A number below 64 for each fine class.
PORTBENCH_FUNCTION int fine_number(int size_class) {
  return 3 * power_of(size_class) + eighths_off(size_class) - 1;
}

}  // namespace portbench::detail::size_classes
