#pragma once

#include <cstdint>

#include "portbench/portable/config.hpp"

// A giver calls `before_giving()` and then changes words with these functions. A taker reads them
// with these functions and then calls `after_taking()`. It then sees all that the giver did.
//
// A GPU has the fences do that, once for any number of words. Here each operation is ordered by
// itself, which costs nothing on x86, and which ThreadSanitizer can follow.
namespace portbench::detail::native {

PORTBENCH_FUNCTION void before_giving() {}
PORTBENCH_FUNCTION void after_taking() {}

PORTBENCH_FUNCTION std::uint64_t load_word(const std::uint64_t* word) {
  return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

// These return what the word held before.

PORTBENCH_FUNCTION std::uint64_t add_to_word(std::uint64_t* word, std::uint64_t amount) {
  return __atomic_fetch_add(word, amount, __ATOMIC_ACQ_REL);
}

PORTBENCH_FUNCTION std::uint64_t set_bits(std::uint64_t* word, std::uint64_t bits) {
  return __atomic_fetch_or(word, bits, __ATOMIC_ACQ_REL);
}

PORTBENCH_FUNCTION std::uint64_t clear_bits(std::uint64_t* word, std::uint64_t bits) {
  return __atomic_fetch_and(word, ~bits, __ATOMIC_ACQ_REL);
}

PORTBENCH_FUNCTION std::uint64_t replace_word(std::uint64_t* word, std::uint64_t expected,
                                              std::uint64_t wanted) {
  __atomic_compare_exchange_n(word, &expected, wanted, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  return expected;
}

}  // namespace portbench::detail::native
