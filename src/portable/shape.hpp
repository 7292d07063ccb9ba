#pragma once

#include <array>
#include <concepts>
#include <initializer_list>
#include <span>
#include <utility>

#include "portbench/portable/extents.hpp"

namespace portbench {

/// `left`: the first index is the fastest, as in Fortran. `right`: the last one, as in C.
/// `stride`: any strides.
enum class Layout { left, right, stride };

namespace detail {
/// Selects a constructor that does not validate its arguments.
struct Unchecked {};
}  // namespace detail

template <int Rank>
concept ValidRank = Rank == dynamic_rank || (Rank >= 0 && Rank <= max_rank);

/// Where each element of a view lies: extents and strides. Beyond the rank, extents are 1 and
/// strides are 0.
template <int Rank = dynamic_rank>
  requires ValidRank<Rank>
class Shape {
 public:
  /// How many dimensions are stored.
  static constexpr int capacity = Rank == dynamic_rank ? max_rank : (Rank == 0 ? 1 : Rank);
  using Indices = std::array<Index, capacity>;

  /// A shape with no elements.
  PORTBENCH_FUNCTION Shape() : rank_(Rank == dynamic_rank ? 1 : Rank) {
    PORTBENCH_UNROLL
    for (int d = 0; d < capacity; ++d) extents_[d] = d == 0 ? 0 : 1;
  }

  /// A dense shape in left or right layout.
  PORTBENCH_FUNCTION Shape(const Extents& extents, Layout layout = Layout::right) : Shape() {
    if (layout == Layout::stride) {
      detail::native::fail("the stride layout needs strides: use strided_shape");
    } else if (accepts_rank(extents.rank())) {
      lay_out(extents, layout);
    }
  }

  PORTBENCH_FUNCTION Shape(std::initializer_list<Index> extents) : Shape(Extents(extents)) {}

  /// Converts between fixed and run-time rank. For a conversion to a fixed rank, the ranks must
  /// agree.
  template <int Other>
    requires(Other != Rank && (Other == dynamic_rank || Rank == dynamic_rank))
  PORTBENCH_FUNCTION Shape(const Shape<Other>& other) : Shape() {
    if (!accepts_rank(other.rank())) return;
    rank_ = other.rank();
    layout_ = other.layout();
    PORTBENCH_UNROLL
    for (int d = 0; d < capacity; ++d) {
      extents_[d] = other.extent(d);
      strides_[d] = other.stride(d);
    }
  }

  /// Does not validate its arguments. Programs should use the constructors, `strided_shape` and
  /// `subview`.
  PORTBENCH_FUNCTION static Shape unchecked(int rank, const Indices& extents,
                                            const Indices& strides, Layout layout) {
    Shape shape;
    shape.extents_ = extents;
    shape.strides_ = strides;
    shape.rank_ = rank;
    shape.layout_ = layout;
    return shape;
  }

  /// For `subview`: `capacity` extents, then as many strides.
  template <class... Numbers>
  PORTBENCH_FUNCTION Shape(detail::Unchecked /*tag*/, int rank, Numbers... numbers)
      : rank_(rank), layout_(Layout::stride) {
    const Index all[] = {numbers...};
    take(all, std::make_index_sequence<capacity>{});
  }

  PORTBENCH_FUNCTION int rank() const { return Rank == dynamic_rank ? rank_ : Rank; }
  PORTBENCH_FUNCTION Layout layout() const { return layout_; }
  PORTBENCH_FUNCTION Index extent(int d) const { return d < capacity ? extents_[d] : 1; }
  PORTBENCH_FUNCTION Index stride(int d) const { return d < capacity ? strides_[d] : 0; }
  PORTBENCH_FUNCTION const Indices& all_extents() const { return extents_; }
  PORTBENCH_FUNCTION const Indices& all_strides() const { return strides_; }
  Extents extents() const { return Extents(std::span(extents_).first(rank())); }

  PORTBENCH_FUNCTION Index size() const {
    Index product = 1;
    PORTBENCH_UNROLL
    for (int d = 0; d < capacity; ++d) product *= extents_[d];
    return product;
  }

  /// The distance from the first element to one past the last, gaps included.
  PORTBENCH_FUNCTION Index span() const {
    if (size() == 0) return 0;
    Index last = 0;
    PORTBENCH_UNROLL
    for (int d = 0; d < capacity; ++d) last += (extents_[d] - 1) * strides_[d];
    return last + 1;
  }

  /// Whether the elements fill their span with no gaps and no overlap, in any order of dimensions.
  PORTBENCH_FUNCTION bool is_contiguous() const {
    Index covered = 1;
    for (int pass = 0; pass < rank(); ++pass) {
      PORTBENCH_UNROLL
      for (int d = 0; d < capacity; ++d) {
        if (strides_[d] == covered) covered *= extents_[d];
      }
    }
    return covered == size() || size() == 0;
  }

  /// An element's distance from the first, in elements. Indices that are left out count as 0.
  template <std::integral... I>
  PORTBENCH_FUNCTION Index offset(I... indices) const {
    Index sum = 0;
    [[maybe_unused]] int d = 0;
    ((sum += static_cast<Index>(indices) * stride(d++)), ...);
    return sum;
  }

  /// Keeps the strides, so that a compiler that knew them still does.
  PORTBENCH_FUNCTION void make_empty() { extents_[0] = 0; }

  /// The same elements, marked as stride layout.
  PORTBENCH_FUNCTION Shape as_strided() const {
    return unchecked(rank_, extents_, strides_, Layout::stride);
  }

  /// Shapes are equal when every index leads to the same offset.
  PORTBENCH_FUNCTION friend bool operator==(const Shape& a, const Shape& b) {
    bool same = a.rank() == b.rank();
    PORTBENCH_UNROLL
    for (int d = 0; d < capacity; ++d) {
      same = same && a.extents_[d] == b.extents_[d] &&
             (a.extents_[d] <= 1 || a.strides_[d] == b.strides_[d]);
    }
    return same;
  }

 private:
  template <std::size_t... D>
  PORTBENCH_FUNCTION void take(const Index* numbers, std::index_sequence<D...> /*dimensions*/) {
    ((extents_[D] = numbers[D], strides_[D] = numbers[capacity + D]), ...);
  }

  PORTBENCH_FUNCTION static bool accepts_rank(int rank) {
    if (Rank == dynamic_rank || rank == Rank) return true;
    detail::native::fail("rank %lld given where the rank is fixed at %lld", rank, Rank);
    return false;
  }

  PORTBENCH_FUNCTION void lay_out(const Extents& extents, Layout layout) {
    rank_ = extents.rank();
    layout_ = layout;
    Index left = 1;
    Index right = 1;
    PORTBENCH_UNROLL
    for (int d = 0; d < capacity; ++d) {
      const int mirrored = capacity - 1 - d;
      extents_[d] = extents[d];
      if (layout == Layout::left && d < rank_) strides_[d] = left;
      if (layout == Layout::right && mirrored < rank_) strides_[mirrored] = right;
      left *= extents[d] > 0 ? extents[d] : 1;
      right *= extents[mirrored] > 0 ? extents[mirrored] : 1;
    }
  }

  Indices extents_{};
  Indices strides_{};
  int rank_;
  Layout layout_ = Layout::right;
};

/// A shape in stride layout: one stride for each extent, none negative.
Shape<> strided_shape(const Extents& extents, std::span<const Index> strides);

inline Shape<> strided_shape(const Extents& extents, std::initializer_list<Index> strides) {
  return strided_shape(extents, std::span(strides.begin(), strides.size()));
}

namespace detail {
Shape<> padded_shape(const Extents& extents, Layout layout, std::size_t element_bytes);
std::size_t required_bytes(const Shape<>& shape, std::size_t element_bytes);
}  // namespace detail

/// A left or right shape whose rows start at aligned addresses. Rows of up to four alignment units
/// are left alone, since padding would cost them too much.
template <class T>
Shape<> padded_shape(const Extents& extents, Layout layout = Layout::right) {
  return detail::padded_shape(extents, layout, sizeof(T));
}

/// The memory that a view of this shape spans. Throws if that overflows 63 bits.
template <class T>
std::size_t required_bytes(const Shape<>& shape) {
  return detail::required_bytes(shape, sizeof(T));
}

}  // namespace portbench
