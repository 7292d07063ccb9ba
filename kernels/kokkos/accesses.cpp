#include "portbench/kernels/kokkos/spaces.hpp"

// The kernels that show what one kind of access costs, on views of fixed rank.
namespace portbench::kernels::kokkos {
namespace {

template <class T, class Layout, class Space, unsigned Traits = 0>
using Line = Kokkos::View<T*, Layout, Space, Kokkos::MemoryTraits<Traits>>;

template <class Body, class Policy>
Run loop_over(const Policy& policy, const Body& body) {
  return [policy, body] { Kokkos::parallel_for(policy, body); };
}

template <class T, class Layout, class Space, unsigned Traits>
struct Gather {
  Line<T, Layout, Space> y;
  Line<const T, Layout, Space, Traits> table;
  Line<const std::int32_t, Layout, Space> index;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { y(i) = table(index(i)); }
};

template <class T, class Layout, class Space, unsigned Traits>
struct Scatter {
  Line<T, Layout, Space, Traits> table;
  Line<const T, Layout, Space> x;
  Line<const std::int32_t, Layout, Space> index;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const { table(index(i)) += x(i); }
};

template <class Body, class Space>
Run bind_indirect(const Space& space, const PeerLoop& loop) {
  Body body;
  auto& [first, second, index] = body;
  first = view_of<std::decay_t<decltype(first)>>(loop.arrays[0]);
  second = view_of<std::decay_t<decltype(second)>>(loop.arrays[1]);
  index = view_of<std::decay_t<decltype(index)>>(loop.arrays[2]);
  return loop_over(range(space, loop.arrays[0].extents[0]), body);
}

template <class T, class Layout, class Space, class Block>
struct Blocks {
  using OutputLayout =
      std::conditional_t<std::is_same_v<Layout, Kokkos::LayoutLeft>, Layout, Kokkos::LayoutRight>;
  Kokkos::View<T**, OutputLayout, Space> out;
  Kokkos::View<Block, Layout, Space> a;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j) const {
    if constexpr (std::is_same_v<Block, const T***>) {
      const auto row = Kokkos::subview(a, i, j, Kokkos::ALL());
      const auto tail = Kokkos::subview(row, Kokkos::make_pair(2, 4));
      out(i, j) = row(0) + 2 * row(1) + 4 * tail(0) + 8 * tail(1);
    } else {
      out(i, j) = a(i, j, 0, 0) * (a(i, j, 1, 1) * a(i, j, 2, 2) - a(i, j, 1, 2) * a(i, j, 2, 1)) -
                  a(i, j, 0, 1) * (a(i, j, 1, 0) * a(i, j, 2, 2) - a(i, j, 1, 2) * a(i, j, 2, 0)) +
                  a(i, j, 0, 2) * (a(i, j, 1, 0) * a(i, j, 2, 1) - a(i, j, 1, 1) * a(i, j, 2, 0));
    }
  }
};

template <class T, class Layout, class Block, class Space>
Run bind_blocks(const Space& space, const PeerLoop& loop) {
  using Body = Blocks<T, Layout, Space, Block>;
  return loop_over(
      all_indices<2, Layout>(space, loop.arrays[0]),
      in_loop_order<2, Layout, Space>(Body{view_of<decltype(Body::out)>(loop.arrays[0]),
                                           view_of<decltype(Body::a)>(loop.arrays[1])}));
}

template <class Output, class Input>
struct HandleCopy {
  Output y;
  Input x;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Input copy = x;  // NOLINT(performance-unnecessary-copy-initialization): it is measured
    y(i) = copy(i);
  }
};

/// Only a view that owns its memory is counted.
template <class T, class Layout, class Space>
Run bind_handle_copy(const Space& space, const PeerLoop& loop) {
  using Ours = Line<T, Layout, Space>;
  const Kokkos::View<T*, Space> x("x", loop.arrays[1].extents[0]);
  Kokkos::deep_copy(x, view_of<Ours>(loop.arrays[1]));
  const auto policy = range(space, loop.arrays[0].extents[0]);
  const Ours y = view_of<Ours>(loop.arrays[0]);
  if (!loop.has_trait) return loop_over(policy, HandleCopy<Ours, Kokkos::View<T*, Space>>{y, x});
  const Run run = loop_over(
      policy,
      HandleCopy<Ours, Kokkos::View<T*, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>>{y, x});
  return [run, owner = x] { run(); };
}

struct Mark {
  double* marks;
  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    if (marks != nullptr) marks[i] = static_cast<double>(i);
  }
};

template <class Space>
Run bind_launch(const Space& space, const PeerLoop& loop) {
  return [space, loop] {
    Kokkos::parallel_for(
        range(space, loop.arrays[0].extents[0]),
        Mark{*loop.is_checking ? static_cast<double*>(loop.arrays[0].data) : nullptr});
    if (loop.waits) space.fence();
  };
}

template <class T, class Layout, class Space>
Run bind_access(const Space& space, const PeerLoop& loop) {
  constexpr unsigned random = Kokkos::RandomAccess | Kokkos::Unmanaged;
  if (loop.kernel == "gather")
    return loop.has_trait ? bind_indirect<Gather<T, Layout, Space, random>>(space, loop)
                          : bind_indirect<Gather<T, Layout, Space, 0>>(space, loop);
  if (loop.kernel == "scatter")
    return loop.has_trait ? bind_indirect<Scatter<T, Layout, Space, Kokkos::Atomic>>(space, loop)
                          : bind_indirect<Scatter<T, Layout, Space, 0>>(space, loop);
  if (loop.kernel == "subview") return bind_blocks<T, Layout, const T***>(space, loop);
  if (loop.kernel == "small_matrix") return bind_blocks<T, Layout, const T****>(space, loop);
  if (loop.kernel == "handle_copy") return bind_handle_copy<T, Layout>(space, loop);
  return loop.kernel == "launch" ? bind_launch(space, loop) : Run();
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): the std::function owns it

}  // namespace

Run bind_accesses(const PeerSite& site, const PeerLoop& loop) {
  return with_space_and_type(site, loop.type, [&](const auto& space, auto value) {
    return with_layout(loop.arrays.back().layout, [&](auto layout) {
      return bind_access<decltype(value), decltype(layout)>(space, loop);
    });
  });
}

}  // namespace portbench::kernels::kokkos
