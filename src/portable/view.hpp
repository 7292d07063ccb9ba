#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include "portbench/portable/backend/host/memory.hpp"
#include "portbench/portable/detail/handle.hpp"
#include "portbench/portable/shape.hpp"
#include "portbench/portable/traits.hpp"

namespace portbench {

/// A multi-dimensional array in the memory `Space`. Copies share the elements and are
/// reference-counted. A const view still gives mutable elements, as a pointer does.
template <class T, int Rank = dynamic_rank, class Space = HostSpace, Traits Set = Traits::none>
  requires ValidRank<Rank> && MeaningfulTraits<T, Set> && std::is_trivially_copyable_v<T>
class View {
 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  using memory_space = Space;
  static constexpr int static_rank = Rank;
  static constexpr Traits traits = Set;

  /// A view with no elements.
  View() = default;

  /// Allocates. `View<double>("a", {2, 3})` is a zeroed matrix in right layout.
  View(std::string label, const Shape<>& shape, Contents contents = Contents::zeroed)
    requires(!has(Set, Traits::unmanaged) && alignof(T) <= alignment_bytes)
      : shape_(shape) {
    auto* const allocation = detail::Allocation::create(
        std::move(label), required_bytes<T>(shape), contents, Space::allocate, Space::deallocate);
    handle_ = Handle(allocation);
    allocation->release();
    data_.address = static_cast<T*>(allocation->data());
  }

  View(std::string label, const Extents& extents, Layout layout)
      : View(std::move(label), Shape<>(extents, layout)) {}

  /// Allocates the one element of a rank-0 view.
  explicit View(std::string label)
    requires(Rank == 0)
      : View(std::move(label), Shape<>(Extents{})) {}

  /// Wraps memory that the caller owns, or that `owner` keeps alive.
  template <class U>
    requires std::same_as<U, T> || std::same_as<U, value_type>
  PORTBENCH_FUNCTION View(U* data, const Shape<Rank>& shape, detail::Allocation* owner = nullptr)
      : data_{data}, shape_(shape), handle_(owner) {
    if (has(Set, Traits::aligned) &&
        reinterpret_cast<std::uintptr_t>(data) % alignment_bytes != 0) {
      detail::native::fail("an aligned view must start at a multiple of %lld bytes",
                           alignment_bytes);
      data_.address = nullptr;
      shape_.make_empty();
    }
  }

  /// For `subview`.
  template <class... Numbers>
  PORTBENCH_FUNCTION View(detail::Unchecked tag, T* data, detail::Allocation* owner, int rank,
                          Numbers... numbers)
      : data_{data}, shape_(tag, rank, numbers...), handle_(owner) {}

  /// Converts to const elements, to other traits, and between fixed and run-time rank. The
  /// conversions that can fail, to a fixed rank and to `aligned`, are explicit.
  template <class U, int OtherRank, Traits OtherSet>
    requires(std::same_as<U, T> || std::same_as<U, value_type>) &&
            (OtherRank == Rank || OtherRank == dynamic_rank || Rank == dynamic_rank)
  PORTBENCH_FUNCTION explicit((Rank != dynamic_rank && OtherRank == dynamic_rank) ||
                              (has(Set, Traits::aligned) && !has(OtherSet, Traits::aligned)))
      View(const View<U, OtherRank, Space, OtherSet>& other)
      : View(other.data(), Shape<Rank>(other.shape()), other.owner()) {}

  PORTBENCH_FUNCTION T* data() const { return data_.address; }
  PORTBENCH_FUNCTION const Shape<Rank>& shape() const { return shape_; }
  PORTBENCH_FUNCTION int rank() const { return shape_.rank(); }
  PORTBENCH_FUNCTION Layout layout() const { return shape_.layout(); }
  PORTBENCH_FUNCTION Index extent(int d) const { return shape_.extent(d); }
  PORTBENCH_FUNCTION Index stride(int d) const { return shape_.stride(d); }
  PORTBENCH_FUNCTION Index size() const { return shape_.size(); }
  PORTBENCH_FUNCTION Index span() const { return shape_.span(); }
  PORTBENCH_FUNCTION bool is_contiguous() const { return shape_.is_contiguous(); }
  Extents extents() const { return shape_.extents(); }

  /// The label is empty and the use count is 0 for a view that does not own its memory.
  std::string label() const { return owner() != nullptr ? owner()->label() : std::string(); }
  long use_count() const { return owner() != nullptr ? owner()->users() : 0; }
  PORTBENCH_FUNCTION detail::Allocation* owner() const { return handle_.get(); }

  /// Takes one index for each dimension. Further indices are allowed if they are 0.
  template <std::integral... I>
    requires(sizeof...(I) <= max_rank && static_cast<int>(sizeof...(I)) >= Rank)
  PORTBENCH_FUNCTION decltype(auto) operator()(I... indices) const {
    if constexpr (checked_build) check_access(indices...);
    return detail::access<Set>(data_.address, shape_.offset(indices...));
  }

  /// The element at a position from 0 to `size() - 1`, skipping any gaps. The first index varies
  /// fastest in left layout, and the last index in any other.
  PORTBENCH_FUNCTION decltype(auto) flat(Index position) const {
    if constexpr (checked_build) {
      check_space();
      check_index(0, position, size());
    }
    constexpr int dimensions = Shape<Rank>::capacity;
    Index offset = 0;
    PORTBENCH_UNROLL
    for (int step = 0; step < dimensions; ++step) {
      const bool left = layout() == Layout::left;
      const Index length = left ? extent(step) : extent(dimensions - 1 - step);
      if (length == 1) continue;
      const Index rest = position < length ? 0 : position / length;
      offset += (position - rest * length) * (left ? stride(step) : stride(dimensions - 1 - step));
      position = rest;
    }
    return detail::access<Set>(data_.address, offset);
  }

  /// A view of the same elements without reference counting, which is cheap to copy and to slice
  /// inside a CPU kernel.
  PORTBENCH_FUNCTION auto unmanaged() const {
    return View<T, Rank, Space, Set | Traits::unmanaged>(*this);
  }

  PORTBENCH_FUNCTION View as_strided() const { return View(data(), shape_.as_strided(), owner()); }

  /// Views are equal if the same indices lead to the same addresses. The elements are not compared.
  template <class U, int OtherRank, Traits OtherSet>
  PORTBENCH_FUNCTION bool operator==(const View<U, OtherRank, Space, OtherSet>& other) const {
    return data() == other.data() && Shape<>(shape_) == Shape<>(other.shape());
  }

 private:
  using Handle = detail::Handle<!has(Set, Traits::unmanaged)>;

  PORTBENCH_FUNCTION static void check_space() {
    if (!detail::native::can_access<Space>()) {
      detail::native::fail("this processor cannot reach the view's memory space: use a mirror");
    }
  }

  PORTBENCH_FUNCTION static void check_index(int dimension, Index index, Index length) {
    if (index < 0 || index >= length) {
      detail::native::fail("index %lld is outside dimension %lld, of extent %lld", index, dimension,
                           length);
    }
  }

  template <class... I>
  PORTBENCH_FUNCTION void check_access(I... indices) const {
    check_space();
    if (static_cast<int>(sizeof...(I)) < rank()) {
      detail::native::fail("%lld indices given to a view of rank %lld", sizeof...(I), rank());
    }
    const std::array<Index, max_rank> all{static_cast<Index>(indices)...};
    for (int d = 0; d < max_rank; ++d) check_index(d, all[d], extent(d));
  }

  detail::Pointer<T, has(Set, Traits::restrict)> data_;
  Shape<Rank> shape_;
  // Not [[no_unique_address]]: with it, the host and device sides of nvcc 13.0 disagree on where
  // the second of two unmanaged views lies in a kernel's argument.
  Handle handle_;
};

namespace detail {
template <class V>
inline constexpr bool is_view = false;
template <class T, int Rank, class Space, Traits Set>
inline constexpr bool is_view<View<T, Rank, Space, Set>> = true;
}  // namespace detail

template <class V>
concept AnyView = detail::is_view<V>;

template <class V>
concept MutableView = AnyView<V> && !std::is_const_v<typename V::element_type>;

/// Calls `function` with the fixed-rank view that a run-time-rank view holds.
template <int Rank = 0, class T, class Space, Traits Set, class F>
decltype(auto) with_fixed_rank(const View<T, dynamic_rank, Space, Set>& view, F&& function) {
  if constexpr (Rank < max_rank) {
    if (view.rank() != Rank) return with_fixed_rank<Rank + 1>(view, std::forward<F>(function));
  }
  return std::forward<F>(function)(View<T, Rank, Space, Set>(view));
}

}  // namespace portbench
