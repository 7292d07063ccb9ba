#include "portbench/kernels/arrays/permutation.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace portbench::kernels {

Permutation::Permutation(const std::string& order, Index count, std::uint64_t key)
    : count_(std::max<Index>(count, 1)), key_(key) {
  if (order == "random") bits_ = std::bit_width(static_cast<std::uint64_t>(count_ - 1));
  if (order != "strided") return;
  // Past a 128-byte line in every type, and coprime, so that each element is reached once.
  step_ = 33;
  while (std::gcd(step_, count_) != 1) ++step_;
  Index multiple = 1;
  while (multiple % step_ != 0) multiple += count_;
  inverse_step_ = multiple / step_;
}

Index Permutation::inverse(Index i) const {
  if (bits_ == 0) return step_ == 1 ? i : i * inverse_step_ % count_;
  auto value = static_cast<std::uint64_t>(i);
  do {
    for (int round = rounds - 1; round >= 0; --round) value = feistel(value, round);
  } while (static_cast<Index>(value) >= count_);
  return static_cast<Index>(value);
}

}  // namespace portbench::kernels
