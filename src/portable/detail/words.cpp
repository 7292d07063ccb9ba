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

/// Rows of narrow words that are whole wider words in every operand become rows of those.
void widen_words(WordWalk& words, std::span<const Region> regions) {
  Walk& walk = words.walk;
  if (walk.rank == 1 || !walk.has_unit_rows()) return;
  const auto bytes = static_cast<Index>(words.word_bytes);
  Index joined = std::gcd(Index{sizeof(std::uint64_t)} / bytes, walk.extents[0]);
  for (int k = 0; k < walk.operands; ++k) {
    joined = std::gcd(joined, reinterpret_cast<std::intptr_t>(regions[k].data) / bytes);
    for (int d = 1; d < walk.rank; ++d) joined = std::gcd(joined, walk.strides[k][d]);
  }
  if (joined == 1) return;
  std::array<Shape<>, max_operands> shapes;
  Shape<>::Indices extents{1, 1, 1, 1, 1, 1, 1};
  std::copy_n(walk.extents.begin(), walk.rank, extents.begin());
  extents[0] /= joined;
  for (int k = 0; k < walk.operands; ++k) {
    for (int d = 1; d < walk.rank; ++d) walk.strides[k][d] /= joined;
    shapes[k] = Shape<>::unchecked(walk.rank, extents, walk.strides[k], Layout::stride);
  }
  walk = merge_dimensions(std::span(shapes).first(regions.size()));
  words.word_bytes *= joined;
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
  WordWalk words{merge_dimensions(std::span(shapes).first(regions.size())), word, 0};
  if (at_once) {
    widen_words(words, regions);
    return visit(words);
  }
  for (; words.offset_bytes < lead.element_bytes; words.offset_bytes += word) visit(words);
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
