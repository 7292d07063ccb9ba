#include "portbench/kernels/kokkos/ranks.hpp"

// What `deep_copy` and `resize` do. Their forms for views of run-time rank work on the default
// instance and wait, so the commonest cases use views of fixed rank.
namespace portbench::kernels::kokkos {
namespace {

template <class T, class Layout, class Space>
using Elements = Kokkos::DynRankView<T, Layout, Space>;

template <class To, class From>
Run copy(const PeerLoop& loop) {
  return [to = view_of<To>(loop.arrays[0]), from = view_of<From>(loop.arrays[1])] {
    Kokkos::deep_copy(to, from);
  };
}

template <class T, class Layout, class Space>
Run resize(const PeerLoop& loop) {
  using View = Elements<T, Layout, Space>;
  const auto checked = view_of<View>(loop.arrays[0]);
  return [checked, old = view_of<View>(loop.arrays[1]), n = layout_of<Layout>(loop.arrays[0]),
          result = View(), is_checking = loop.is_checking]() mutable {
    View view = old;
    Kokkos::resize(view, n.dimension[0], n.dimension[1], n.dimension[2], n.dimension[3],
                   n.dimension[4], n.dimension[5], n.dimension[6]);
    result = view;
    if (*is_checking) Kokkos::deep_copy(checked, result);
  };
}

template <class To, class From, class Space>
Run copy_on(const Space& space, const PeerLoop& loop) {
  return [space, to = view_of<To>(loop.arrays[0]), from = view_of<From>(loop.arrays[1])] {
    Kokkos::deep_copy(space, to, from);
  };
}

template <class Layout>
using Opposite = std::conditional_t<std::is_same_v<Layout, Kokkos::LayoutRight>, Kokkos::LayoutLeft,
                                    Kokkos::LayoutRight>;

/// Nothing for the other cases.
template <class T, class Layout, class Space>
Run bind_fixed_rank(const Space& space, const PeerLoop& loop) {
  using Line = Kokkos::View<T*, Layout, Space>;
  const int rank = loop.arrays[0].rank;
  if (loop.kernel == "copy" && rank == 1) return copy_on<Line, Line>(space, loop);
  if (loop.kernel == "fill" && rank == 1) {
    return [space, to = view_of<Line>(loop.arrays[0]), value = static_cast<T>(loop.alpha)] {
      Kokkos::deep_copy(space, to, value);
    };
  }
  if (loop.kernel == "relayout" && rank == 2)
    return copy_on<Kokkos::View<T**, Opposite<Layout>, Space>, Kokkos::View<T**, Layout, Space>>(
        space, loop);
  if (loop.kernel == "relayout" && rank == 3)
    return copy_on<Kokkos::View<T***, Opposite<Layout>, Space>, Kokkos::View<T***, Layout, Space>>(
        space, loop);
  return {};
}

template <class T, class Layout, class Space>
Run bind_copy(const Space& space, const PeerLoop& loop) {
  using View = Elements<T, Layout, Space>;
  if constexpr (!std::is_same_v<Layout, Kokkos::LayoutStride>) {
    if (Run run = bind_fixed_rank<T, Layout>(space, loop)) return run;
  }
  if (loop.kernel == "fill") {
    return [to = view_of<View>(loop.arrays[0]), value = static_cast<T>(loop.alpha)] {
      Kokkos::deep_copy(to, value);
    };
  }
  if (loop.kernel == "relayout") return copy<Elements<T, Opposite<Layout>, Space>, View>(loop);
  if constexpr (!std::is_same_v<Layout, Kokkos::LayoutStride>) {
    using OnHost = Elements<T, Layout, Kokkos::HostSpace>;
    if (loop.kernel == "transfer")
      return loop.to_host ? copy<OnHost, View>(loop) : copy<View, OnHost>(loop);
    if (loop.kernel == "resize") return resize<T, Layout, Space>(loop);
  }
  return copy<View, View>(loop);
}

}  // namespace

Run bind_copies(const PeerSite& site, const PeerLoop& loop) {
  const std::string& kernel = loop.kernel;
  if (kernel != "copy" && kernel != "fill" && kernel != "relayout" && kernel != "transfer" &&
      kernel != "resize")
    return {};
  return with_space_and_type(site, loop.type, [&](const auto& space, auto value) {
    return with_layout(loop.arrays.back().layout, [&](auto layout) {
      return bind_copy<decltype(value), decltype(layout)>(space, loop);
    });
  });
}

}  // namespace portbench::kernels::kokkos
