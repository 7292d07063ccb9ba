#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <stdexcept>
#include <utility>

#include "portbench/kernels/baselines/peer.hpp"

// This folder is C++17, for Kokkos 3.4 to 4.
namespace portbench::kernels::kokkos {

using Run = std::function<void()>;

/// Starts Kokkos, once, with the worker's threads and on the site's GPU.
void start(const PeerSite& site);

/// Calls `use(space)`. On a GPU the instance works on our stream, so our events time it.
template <class Use>
auto with_space(const PeerSite& site, const Use& use) {
  start(site);
#ifdef KOKKOS_ENABLE_CUDA
  if (site.backend == "cuda") return use(Kokkos::Cuda(static_cast<cudaStream_t>(site.stream)));
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  if (site.backend == "openmp") return use(Kokkos::OpenMP());
#endif
#ifdef KOKKOS_ENABLE_SERIAL
  if (site.backend == "serial") return use(Kokkos::Serial());
#endif
  throw std::runtime_error("this Kokkos has no " + site.backend + " back end");
}

/// Calls `use(space, T{})`.
template <class Use>
auto with_space_and_type(const PeerSite& site, const std::string& type, const Use& use) {
  return with_space(site, [&](const auto& space) {
    return type == "f32" ? use(space, float{}) : use(space, double{});
  });
}

template <class Use>
auto with_layout(const std::string& layout, const Use& use) {
  if (layout == "stride") return use(Kokkos::LayoutStride());
  return layout == "left" ? use(Kokkos::LayoutLeft()) : use(Kokkos::LayoutRight());
}

template <class Layout>
Layout layout_of(const PeerArray& array) {
  Layout layout;
  for (int d = 0; d < Kokkos::ARRAY_LAYOUT_MAX_RANK; ++d) {
    layout.dimension[d] = d < array.rank ? array.extents[d] : KOKKOS_INVALID_INDEX;
    if constexpr (std::is_same_v<Layout, Kokkos::LayoutStride>)
      layout.stride[d] = d < array.rank ? array.strides[d] : 0;
  }
  return layout;
}

/// A `View` or a `DynRankView` of our memory.
template <class V>
V view_of(const PeerArray& array) {
  auto layout = layout_of<typename V::array_layout>(array);  // Kokkos 3 takes no constant one
  return V(static_cast<typename V::pointer_type>(array.data), layout);
}

template <class Space>
auto range(const Space& space, Index count) {
  return Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(space, 0, count);
}

/// Kokkos gives a loop's first index to neighbouring GPU threads, whatever order the policy names.
/// So a loop over another layout than left takes its indices backwards there.
template <int Rank, class Layout, class Space>
inline constexpr bool runs_backwards =
    Rank > 1 && !std::is_same_v<Layout, Kokkos::LayoutLeft> &&
    !std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

template <std::size_t>
using Position = Index;

template <class Body, class Dimensions>
struct Backwards;

template <class Body, std::size_t... D>
struct Backwards<Body, std::index_sequence<D...>> {
  Body body;

  KOKKOS_INLINE_FUNCTION void operator()(Position<D>... i) const {
    const Index indices[] = {i...};
    body(indices[sizeof...(D) - 1 - D]...);
  }
};

template <class Body, class Dimensions>
struct BackwardsSum;

template <class Body, std::size_t... D>
struct BackwardsSum<Body, std::index_sequence<D...>> {
  using value_type = double;
  Body body;

  KOKKOS_INLINE_FUNCTION void operator()(Position<D>... i, double& sum) const {
    const Index indices[] = {i...};
    body(indices[sizeof...(D) - 1 - D]..., sum);
  }
};

/// The body for a loop over `all_indices`.
template <int Rank, class Layout, class Space, template <class, class> class Turned = Backwards,
          class Body>
auto in_loop_order(const Body& body) {
  if constexpr (runs_backwards<Rank, Layout, Space>) {
    return Turned<Body, std::make_index_sequence<Rank>>{body};
  } else {
    return body;
  }
}

/// Over the first `Rank` extents, in the order of the layout. A CPU has the default tiles, which
/// take whole rows. On a GPU a tile has 256 threads, and is as long as it can be in the fastest
/// dimension.
template <int Rank, class Layout, class Space>
auto all_indices(const Space& space, const PeerArray& array) {
  if constexpr (Rank == 1) {
    return range(space, array.extents[0]);
  } else {
    constexpr bool backwards = runs_backwards<Rank, Layout, Space>;
    constexpr auto order = backwards || std::is_same_v<Layout, Kokkos::LayoutLeft>
                               ? Kokkos::Iterate::Left
                               : Kokkos::Iterate::Right;
    using Policy =
        Kokkos::MDRangePolicy<Space, Kokkos::Rank<Rank, order, order>, Kokkos::IndexType<Index>>;
    const typename Policy::point_type first{};
    typename Policy::point_type end{};
    typename Policy::tile_type tile{};
    Index room = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace> ? 0 : 256;
    for (int d = 0; d < Rank; ++d) {
      end[d] = array.extents[backwards ? Rank - 1 - d : d];
      // A block's third dimension takes at most 64 threads.
      tile[d] = std::min<Index>({room, std::max<Index>(end[d], 1), d < 2 ? room : 64});
      if (room > 0) room /= tile[d];
    }
    return Policy(space, first, end, tile);
  }
}

// Each is in the file of its name, and gives nothing for a kernel that is not its own.
Run bind_updates(const PeerSite& site, const PeerLoop& loop);
Run bind_sums(const PeerSite& site, const PeerLoop& loop);
Run bind_copies(const PeerSite& site, const PeerLoop& loop);
Run bind_accesses(const PeerSite& site, const PeerLoop& loop);

bool has_vector();
std::unique_ptr<PeerVector> open_vector(const PeerSite& site, const std::string& type);
std::unique_ptr<PeerDualView> open_dual_view(const PeerSite& site, const std::string& type,
                                             Index count);
std::unique_ptr<PeerPool> open_pool(const PeerSite& site, std::size_t bytes,
                                    std::size_t largest_block);

}  // namespace portbench::kernels::kokkos
