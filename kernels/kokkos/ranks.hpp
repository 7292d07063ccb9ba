#pragma once

#include <Kokkos_DynRankView.hpp>

#include "portbench/kernels/kokkos/spaces.hpp"

namespace portbench::kernels::kokkos {

/// The types of one loop: a `View` at rank 1, and above that a `DynRankView`, whose rank is data as
/// ours is.
template <class S, class T, class L, int R>
struct Form {
  static constexpr int rank = R;
  using Space = S;
  using Value = T;
  using Layout = L;

  template <class U>
  using Elements = std::conditional_t<R == 1, Kokkos::View<U*, L, S>, Kokkos::DynRankView<U, L, S>>;
};

template <int Rank, int Highest, class T, class Layout, class Space, class Bind>
Run with_rank(const Space& space, int rank, const Bind& bind) {
  if constexpr (Rank < Highest) {
    if (rank > Rank) return with_rank<Rank + 1, Highest, T, Layout>(space, rank, bind);
  }
  return bind(space, Form<Space, T, Layout, Rank>{});
}

/// Calls `bind(space, Form<...>{})` for the case.
template <int Highest, class Bind>
Run with_form(const PeerSite& site, const PeerLoop& loop, const Bind& bind) {
  return with_space_and_type(site, loop.type, [&](const auto& space, auto value) {
    return with_layout(loop.arrays[0].layout, [&](auto layout) {
      return with_rank<1, Highest, decltype(value), decltype(layout)>(space, loop.arrays[0].rank,
                                                                      bind);
    });
  });
}

}  // namespace portbench::kernels::kokkos
