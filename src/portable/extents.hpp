#pragma once

#include <array>
#include <initializer_list>
#include <span>

#include "portbench/portable/backend/intrinsics.hpp"
#include "portbench/portable/config.hpp"

namespace portbench {

/// The lengths of up to seven dimensions, as in `Extents{2, 3, 4}`. None may be negative, and their
/// product must fit in 63 bits.
class Extents {
 public:
  Extents() = default;
  PORTBENCH_FUNCTION Extents(std::initializer_list<Index> lengths) {
    assign(lengths.begin(), lengths.size());
  }
  explicit Extents(std::span<const Index> lengths) { assign(lengths.data(), lengths.size()); }

  PORTBENCH_FUNCTION int rank() const { return rank_; }

  /// A dimension beyond the rank has length 1.
  PORTBENCH_FUNCTION Index operator[](int dimension) const { return lengths_[dimension]; }

  friend bool operator==(const Extents&, const Extents&) = default;

 private:
  PORTBENCH_FUNCTION void assign(const Index* lengths, std::size_t count) {
    if (count > max_rank) {
      detail::native::fail("%lld extents given; a view has at most 7", static_cast<Index>(count));
      lengths_[0] = 0;
      return;
    }
    rank_ = static_cast<int>(count);
    Index product = 1;  // of the lengths other than 0, because strides are such products too
    PORTBENCH_UNROLL
    for (int d = 0; d < max_rank; ++d) {
      if (d >= rank_) continue;
      const Index length = lengths[d];
      lengths_[d] = 0;
      if (length < 0) {
        detail::native::fail("extent %lld is %lld; extents cannot be negative", d, length);
      } else if (length > 0 && !multiply(product, length)) {
        detail::native::fail("the product of the extents overflows 63 bits at extent %lld", d);
      } else {
        lengths_[d] = length;
      }
    }
  }

  PORTBENCH_FUNCTION static bool multiply(Index& product, Index factor) {
    const auto a = static_cast<std::uint64_t>(product);
    const auto b = static_cast<std::uint64_t>(factor);
    if (detail::native::multiply_high(a, b) != 0 || a * b > INT64_MAX) return false;
    product *= factor;
    return true;
  }

  std::array<Index, max_rank> lengths_{1, 1, 1, 1, 1, 1, 1};
  int rank_ = 0;
};

}  // namespace portbench
