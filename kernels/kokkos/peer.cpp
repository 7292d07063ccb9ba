#include <cstdlib>

#include "portbench/kernels/kokkos/spaces.hpp"

namespace portbench::kernels {
namespace {

class KokkosPeer final : public Peer {
 public:
  std::string version() const override {
    return std::to_string(KOKKOS_VERSION / 10000) + "." +
           std::to_string(KOKKOS_VERSION / 100 % 100) + "." + std::to_string(KOKKOS_VERSION % 100);
  }

  std::vector<std::string> backends() const override {
    return {
#ifdef KOKKOS_ENABLE_SERIAL
        "serial",
#endif
#ifdef KOKKOS_ENABLE_OPENMP
        "openmp",
#endif
#ifdef KOKKOS_ENABLE_CUDA
        "cuda",
#endif
    };
  }

  bool has_vector() const override { return kokkos::has_vector(); }

  kokkos::Run bind(const PeerSite& site, const PeerLoop& loop) const override {
    for (const auto family :
         {kokkos::bind_updates, kokkos::bind_sums, kokkos::bind_copies, kokkos::bind_accesses}) {
      if (kokkos::Run run = family(site, loop)) return run;
    }
    throw std::runtime_error("kokkos has no " + loop.kernel);
  }

  std::unique_ptr<PeerVector> open_vector(const PeerSite& site,
                                          const std::string& type) const override {
    return kokkos::open_vector(site, type);
  }

  std::unique_ptr<PeerDualView> open_dual_view(const PeerSite& site, const std::string& type,
                                               Index count) const override {
    return kokkos::open_dual_view(site, type, count);
  }

  std::unique_ptr<PeerPool> open_pool(const PeerSite& site, std::size_t bytes,
                                      std::size_t largest_block) const override {
    return kokkos::open_pool(site, bytes, largest_block);
  }
};

}  // namespace

void kokkos::start(const PeerSite& site) {
  if (Kokkos::is_initialized()) return;
#if KOKKOS_VERSION >= 30700
  Kokkos::initialize(
      Kokkos::InitializationSettings().set_device_id(site.device).set_disable_warnings(true));
#else
  Kokkos::initialize(Kokkos::InitArguments(-1, -1, site.device, true));
#endif
  std::atexit([] { Kokkos::finalize(); });
}

const Peer& kokkos_peer() {
  static const KokkosPeer peer;
  return peer;
}

}  // namespace portbench::kernels
