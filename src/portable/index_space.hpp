#pragma once

#include <array>
#include <utility>

#include "portbench/portable/detail/loop_order.hpp"
#include "portbench/portable/view.hpp"

namespace portbench {

/// All the indices of some extents, and the order in which neighbouring threads take them. A loop
/// body gets `Rank` indices; at run-time rank it gets seven, with zeros beyond the rank.
template <int Rank = dynamic_rank>
class IndexSpace {
 public:
  static constexpr int capacity = Shape<Rank>::capacity;
  static constexpr int arity = Rank == dynamic_rank ? max_rank : Rank;

  explicit IndexSpace(const Extents& extents, Layout order = Layout::right)
      : IndexSpace(Shape<Rank>(extents, order)) {}

  explicit IndexSpace(std::initializer_list<Index> extents) : IndexSpace(Extents(extents)) {}

  /// Visits the shape's indices in left or right order, whichever is closer to its order in memory.
  explicit IndexSpace(const Shape<Rank>& shape)
      : order_(shape.rank(), shape.all_extents().data(), shape.all_strides().data()) {}

  int rank() const { return order_.rank; }
  Index size() const { return order_.size; }
  Index extent(int d) const { return order_.extents[d]; }
  const detail::LoopOrder& order() const { return order_; }

 private:
  detail::LoopOrder order_;
};

template <AnyView V>
IndexSpace<V::static_rank> indices_of(const V& view) {
  return IndexSpace<V::static_rank>(view.shape());
}

namespace detail {

template <class F, class Indices, std::size_t... D>
PORTBENCH_FUNCTION decltype(auto) call_with(const F& function, const Indices& values,
                                            std::index_sequence<D...> /*positions*/) {
  return function(values[D]...);
}

/// `function(values[0], ..., values[Count - 1])`.
template <int Count, class F, class Indices>
PORTBENCH_FUNCTION decltype(auto) call_with(const F& function, const Indices& values) {
  return call_with(function, values, std::make_index_sequence<Count>{});
}

}  // namespace detail
}  // namespace portbench
