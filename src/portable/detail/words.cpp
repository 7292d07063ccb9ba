#include "portbench/portable/detail/words.hpp"

#include <algorithm>
#include <numeric>

namespace portbench::detail {
namespace {

/// The added dimension runs through the words of one element.
Shape<> in_words(const Shape<>& shape, Index per_element, bool add_dimension) {
  auto extents = shape.all_extents();
  auto strides = shape.all_strides();
  for (int d = 0; d < max_rank; ++d) strides[d] = extents[d] > 1 ? strides[d] * per_element : 0;
  int rank = shape.rank();
  if (add_dimension) {
    extents[rank] = per_element;
    strides[rank++] = 1;
  }
  return Shape<>::unchecked(rank, extents, strides, Layout::stride);
}

}  // namespace

void for_each_word_walk(std::span<const Region> regions, bool whole_elements,
                        FunctionRef<void(const WordWalk&)> visit) {
  const Region& lead = regions.front();
  if (lead.shape.size() == 0) return;
  std::size_t word = std::gcd(lead.element_bytes, sizeof(std::uint64_t));
  for (const Region& region : regions)
    word = std::gcd(word, reinterpret_cast<std::uintptr_t>(region.data));
  const bool at_once = whole_elements && lead.shape.rank() < max_rank;

  std::array<Shape<>, max_operands> shapes;
  std::ranges::transform(regions, shapes.begin(), [&](const Region& region) {
    return in_words(region.shape, static_cast<Index>(lead.element_bytes / word), at_once);
  });
  const Walk walk = merge_dimensions(std::span(shapes).first(regions.size()));
  for (std::size_t offset = 0; offset < (at_once ? word : lead.element_bytes); offset += word) {
    visit({walk, word, offset});
  }
}

Shape<> packed_like(const Shape<>& shape) {
  if (shape.layout() != Layout::stride) {
    return shape.size() == 0 && shape.rank() == 0 ? shape
                                                  : Shape<>(shape.extents(), shape.layout());
  }
  std::array<int, max_rank> order{6, 5, 4, 3, 2, 1, 0};
  std::ranges::stable_sort(order, {}, [&](int d) { return shape.stride(d); });
  Shape<>::Indices strides{};
  Index stride = 1;
  for (const int d : order) {
    if (d < shape.rank()) strides[d] = stride;
    stride *= std::max<Index>(shape.extent(d), 1);
  }
  const Shape<> packed =
      Shape<>::unchecked(shape.rank(), shape.all_extents(), strides, Layout::stride);
  for (const Layout layout : {Layout::right, Layout::left}) {
    if (const Shape<> dense(shape.extents(), layout); dense == packed) return dense;
  }
  return packed;
}

}  // namespace portbench::detail
