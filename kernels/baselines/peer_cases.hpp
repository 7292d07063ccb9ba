#pragma once

#include "portbench/bench/catalog.hpp"
#include "portbench/kernels/baselines/peer.hpp"

namespace portbench::kernels {

/// Gives each kernel that the peer can express one more implementation.
void add_peer(bench::Catalog& catalog, const Peer& peer);

// For the workloads that run the peer themselves.
std::unique_ptr<PeerVector> open_peer_vector(const bench::Device& device,
                                             const bench::Case& wanted);
std::unique_ptr<PeerDualView> open_peer_dual_view(const bench::Device& device,
                                                  const bench::Case& wanted, Index count);
std::unique_ptr<PeerPool> open_peer_pool(const bench::Device& device, const bench::Case& wanted,
                                         std::size_t bytes, std::size_t largest_block);

}  // namespace portbench::kernels
