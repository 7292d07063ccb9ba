#include "portbench/portable/shape.hpp"

#include <algorithm>
#include <numeric>

#include "portbench/portable/error.hpp"

namespace portbench {

using detail::native::fail;

Shape<> strided_shape(const Extents& extents, std::span<const Index> strides) {
  if (std::ssize(strides) != extents.rank()) {
    fail("%lld strides given for %lld extents", std::ssize(strides), extents.rank());
  }
  Shape<>::Indices lengths{1, 1, 1, 1, 1, 1, 1};
  Shape<>::Indices steps{};
  Index span = 1;
  for (int d = 0; d < extents.rank(); ++d) {
    lengths[d] = extents[d];
    steps[d] = strides[d];
    if (steps[d] < 0) fail("stride %lld is %lld; strides cannot be negative", d, steps[d]);
    Index reach = 0;
    if (__builtin_mul_overflow(std::max<Index>(lengths[d] - 1, 0), steps[d], &reach) ||
        __builtin_add_overflow(span, reach, &span)) {
      fail("the span overflows 63 bits at stride %lld", d);
    }
  }
  return Shape<>::unchecked(extents.rank(), lengths, steps, Layout::stride);
}

Shape<> detail::padded_shape(const Extents& extents, Layout layout, std::size_t element_bytes) {
  const Shape<> dense(extents, layout);
  if (extents.rank() < 2) return dense;
  const int fastest = layout == Layout::left ? 0 : extents.rank() - 1;
  const Index row = extents[fastest];
  if (row <= static_cast<Index>(4 * alignment_bytes / element_bytes)) return dense;

  const auto unit = static_cast<Index>(alignment_bytes / std::gcd(alignment_bytes, element_bytes));
  Shape<>::Indices lengths{};
  for (int d = 0; d < max_rank; ++d) lengths[d] = extents[d];
  Shape<>::Indices wider = lengths;
  if (__builtin_add_overflow(row, (unit - row % unit) % unit, &wider[fastest])) {
    fail("an extent of %lld overflows 63 bits when it is padded", row);
  }
  const Shape<> outer{Extents{std::span(wider).first(extents.rank())}, layout};
  Shape<>::Indices strides{};
  for (int d = 0; d < max_rank; ++d) strides[d] = outer.stride(d);
  return Shape<>::unchecked(extents.rank(), lengths, strides, layout);
}

std::size_t detail::required_bytes(const Shape<>& shape, std::size_t element_bytes) {
  Index bytes = 0;
  if (__builtin_mul_overflow(shape.span(), element_bytes, &bytes)) {
    fail("%lld elements of %lld bytes overflow 63 bits", shape.span(),
         static_cast<Index>(element_bytes));
  }
  return static_cast<std::size_t>(bytes);
}

}  // namespace portbench
