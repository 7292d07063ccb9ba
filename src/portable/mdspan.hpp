#pragma once

#include <utility>
#include <version>

#include "portbench/portable/backend/backend.hpp"
#include "portbench/portable/view.hpp"

// PORTBENCH_HAS_MDSPAN is defined where there is an mdspan. `portbench::mdspan_namespace` is then
// `cuda::std` under nvcc, whose kernels can use that one, and else `std` if it has one.
#if defined(__cpp_lib_mdspan) && !defined(__CUDACC__)
#define PORTBENCH_HAS_MDSPAN
#include <mdspan>
namespace portbench {
namespace mdspan_namespace = std;
}
#elif __has_include(<cuda/std/mdspan>)
#define PORTBENCH_HAS_MDSPAN
#include <cuda/std/mdspan>
namespace portbench {
namespace mdspan_namespace = cuda::std;
}
#endif

namespace portbench {

/// A view of an mdspan's elements, which it does not own. Any library's mdspan will do, if its
/// layout has strides and its elements are plain. `Space` says where they lie.
template <MemorySpace Space = HostSpace, class Span>
  requires(Span::is_always_strided() &&
           std::is_same_v<typename Span::data_handle_type, typename Span::element_type*> &&
           std::is_same_v<typename Span::reference, typename Span::element_type&>)
auto from_mdspan(const Span& span) {
  constexpr auto rank = static_cast<int>(Span::rank());
  std::array<Index, rank> lengths{};
  std::array<Index, rank> strides{};
  if constexpr (rank > 0) {
    for (int d = 0; d < rank; ++d) {
      lengths[d] = static_cast<Index>(span.extent(d));
      strides[d] = static_cast<Index>(span.stride(d));
    }
  }
  const Extents extents{std::span<const Index>(lengths)};
  Shape<> shape = strided_shape(extents, strides);
  for (const Layout layout : {Layout::left, Layout::right}) {
    if (shape == Shape<>(extents, layout)) shape = Shape<>(extents, layout);
  }
  // A mapping need not put the first element at offset 0.
  const auto first = [&]<std::size_t... D>(std::index_sequence<D...>) {
    return span.size() == 0 ? 0 : span.mapping()(0 * D...);
  }(std::make_index_sequence<rank>{});
  return View<typename Span::element_type, rank, Space>(span.data_handle() + first,
                                                        Shape<rank>(shape));
}

#ifdef PORTBENCH_HAS_MDSPAN
/// An mdspan of a fixed-rank view's elements, in `layout_stride`. It does not keep them alive.
template <AnyView V>
  requires(V::static_rank != dynamic_rank)
auto to_mdspan(const V& view) {
  namespace library = mdspan_namespace;
  constexpr std::size_t rank = V::static_rank;
  // layout_stride wants positive strides that order the dimensions, even where no index uses them.
  const Shape<> shape = view.size() == 0 ? Shape<>(view.extents()) : Shape<>(view.shape());
  library::array<Index, rank> lengths{};
  library::array<Index, rank> strides{};
  for (int d = 0; d < V::static_rank; ++d) {
    lengths[d] = shape.extent(d);
    strides[d] = shape.extent(d) > 1 ? shape.stride(d) : 1;
    if (strides[d] == 0) detail::native::fail("an mdspan cannot have a stride of 0");
  }
  using Lengths = library::dextents<Index, rank>;
  return library::mdspan<typename V::element_type, Lengths, library::layout_stride>(
      view.data(), library::layout_stride::mapping<Lengths>(Lengths(lengths), strides));
}
#endif

}  // namespace portbench
