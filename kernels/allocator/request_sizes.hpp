#pragma once

#include "portbench/kernels/arrays/permutation.hpp"

namespace portbench::kernels {

/// The bytes of each request: one size, or drawn evenly from the powers of two from 16 to 1024.
struct RequestSizes {
  static constexpr Index mixed = 0;

  Index bytes = mixed;
  std::uint64_t key = 0;

  PORTBENCH_FUNCTION std::size_t operator()(Index request) const {
    return bytes != mixed ? bytes : 16U << ((mix(key + request) >> 32U) * 7 >> 32U);
  }

  Index largest() const { return bytes != mixed ? bytes : 1024; }
  /// Rounded up.
  Index mean() const { return bytes != mixed ? bytes : 291; }
};

struct Holdings {
  Index blocks = 0;
  Index bytes = 0;  ///< that were asked for

  PORTBENCH_FUNCTION Holdings operator+(const Holdings& other) const {
    return {blocks + other.blocks, bytes + other.bytes};
  }
};

/// What `churn` does with a block. Gives the sum of the two words.
PORTBENCH_FUNCTION Index write_and_reread(void* block, std::size_t bytes, Index thread,
                                          Index turn) {
  volatile Index* const first = static_cast<Index*>(block);
  volatile Index* const last = first + (bytes / sizeof(Index) - 1);
  *first = turn;
  *last = thread + 1;
  const Index sum = *first;
  return sum + *last;
}

}  // namespace portbench::kernels
