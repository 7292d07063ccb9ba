#pragma once

#include <array>

#include "portbench/portable/parallel.hpp"
#include "portbench/portable/subview.hpp"

// Loops with lower bounds.
namespace portbench {

/// The indices of a loop that need not start at 0: a `Range` for each dimension, as in
/// `IndexBounds<2>({Range{1, m - 1}, Range{1, n - 1}})`. A range that ends before it begins is
/// empty.
template <int Rank>
  requires(Rank >= 1 && Rank <= max_rank)
class IndexBounds {
 public:
  explicit IndexBounds(const std::array<Range, Rank>& ranges, Layout order = Layout::right)
      : IndexBounds(ranges, Shape<Rank>(lengths_of(ranges), order)) {}

  /// Visits the indices in the order in which `like` lies in memory.
  IndexBounds(const std::array<Range, Rank>& ranges, const Shape<Rank>& like)
      : indices_(Shape<Rank>::unchecked(Rank, Shape<Rank>(lengths_of(ranges)).all_extents(),
                                        like.all_strides(), like.layout())) {
    for (int d = 0; d < Rank; ++d) begins_[d] = ranges[d].begin;
  }

  Index size() const { return indices_.size(); }
  /// The same number of indices in each dimension, starting from 0.
  const IndexSpace<Rank>& from_zero() const { return indices_; }
  const std::array<Index, Rank>& begins() const { return begins_; }

 private:
  static Extents lengths_of(const std::array<Range, Rank>& ranges) {
    std::array<Index, Rank> lengths;
    for (int d = 0; d < Rank; ++d) lengths[d] = std::max<Index>(ranges[d].end - ranges[d].begin, 0);
    return Extents(std::span<const Index>(lengths));
  }

  IndexSpace<Rank> indices_;
  std::array<Index, Rank> begins_;
};

/// The indices of a fixed-rank view that lie at least `halo` from each of its edges.
template <AnyView V>
IndexBounds<V::static_rank> interior_of(const V& view, Index halo = 1) {
  if (halo < 0) detail::native::fail("a halo cannot be %lld wide", halo);
  std::array<Range, V::static_rank> ranges;
  for (int d = 0; d < V::static_rank; ++d) ranges[d] = {halo, view.extent(d) - halo};
  return {ranges, view.shape()};
}

namespace detail {

/// Calls a body with its indices moved up by their lower bounds.
template <int Rank, class Body>
struct Shifted {
  std::array<Index, Rank> begins;
  Body body;

  template <class... I>
  PORTBENCH_FUNCTION decltype(auto) operator()(I... from_zero) const {
    std::array<Index, Rank> indices{from_zero...};
    PORTBENCH_UNROLL
    for (int d = 0; d < Rank; ++d) indices[d] += begins[d];
    return call_with<Rank>(body, indices);
  }
};

template <int Rank, class Body>
Shifted<Rank, Body> shifted(const IndexBounds<Rank>& bounds, const Body& body) {
  return {bounds.begins(), body};
}

}  // namespace detail

// The loops of parallel.hpp, over `IndexBounds`, or at rank 1 over a `Range`.

template <Backend Exec, int Rank, class Body>
void parallel_for(const Exec& exec, const IndexBounds<Rank>& bounds, const Body& body) {
  parallel_for(exec, bounds.from_zero(), detail::shifted(bounds, body));
}

template <Backend Exec, int Rank, class Body>
void parallel_for_stencil(const Exec& exec, const IndexBounds<Rank>& bounds, const Body& body) {
  parallel_for_stencil(exec, bounds.from_zero(), detail::shifted(bounds, body));
}

template <Backend Exec, int Rank, class Term, class... Rest>
auto parallel_reduce(const Exec& exec, const IndexBounds<Rank>& bounds, const Term& term,
                     const Rest&... rest) {
  return parallel_reduce(exec, bounds.from_zero(), detail::shifted(bounds, term), rest...);
}

template <Backend Exec, std::same_as<Range> Indices, class Body>
void parallel_for(const Exec& exec, Indices range, const Body& body) {
  parallel_for(exec, IndexBounds<1>({range}), body);
}

template <Backend Exec, std::same_as<Range> Indices, class... Rest>
auto parallel_reduce(const Exec& exec, Indices range, const Rest&... rest) {
  return parallel_reduce(exec, IndexBounds<1>({range}), rest...);
}

}  // namespace portbench
