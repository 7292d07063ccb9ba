#include "portbench/kernels/kokkos/spaces.hpp"

namespace portbench::kernels::kokkos {
namespace {

/// With its default of 1, a request fails as soon as it loses a race.
constexpr int attempts = 100;

/// A request searches the superblocks, so they are large: up to 1 MiB, as far as there are 64 of
/// them for the sizes to share.
std::size_t superblock_for(std::size_t bytes, std::size_t largest_block) {
  std::size_t superblock = std::max<std::size_t>(largest_block, 1U << 16U);
  while (superblock < 1U << 20U && 128 * superblock <= bytes) superblock *= 2;
  return superblock;
}

/// Not private, since nvcc then takes no lambdas in its members.
template <class Space>
struct Pool final : PeerPool {
  Space space;
  Kokkos::MemoryPool<Kokkos::Device<Space, typename Space::memory_space>> pool;

  Pool(const Space& where, std::size_t bytes, std::size_t largest_block)
      : space(where),
        pool(typename Space::memory_space(), bytes, 16, largest_block,
             superblock_for(bytes, largest_block)) {}

  void allocate(void** slots, Index count, RequestSizes sizes, Index* failures) override {
    const auto from = pool;
    Kokkos::parallel_for(
        range(space, count), KOKKOS_LAMBDA(Index i) {
          slots[i] = from.allocate(sizes(i), attempts);
          if (slots[i] == nullptr) Kokkos::atomic_add(failures, Index{1});
        });
  }

  /// It finds a block's size from its address, and ignores the one given.
  void free(void** slots, Index count, Index kept_every) override {
    const auto to = pool;
    Kokkos::parallel_for(
        range(space, count), KOKKOS_LAMBDA(Index i) {
          if (kept_every > 0 && (i & (kept_every - 1)) == 0) return;
          to.deallocate(slots[i], 0);
          slots[i] = nullptr;
        });
  }

  void churn(double* sums, Index count, Index cycles, RequestSizes sizes,
             Index* failures) override {
    const auto from = pool;
    Kokkos::parallel_for(
        range(space, count), KOKKOS_LAMBDA(Index i) {
          const std::size_t bytes = sizes(i);
          Index sum = 0;
          for (Index cycle = 0; cycle < cycles; ++cycle) {
            void* const block = from.allocate(bytes, attempts);
            if (block == nullptr) Kokkos::atomic_add(failures, Index{1});
            if (block != nullptr) sum += write_and_reread(block, bytes, i, i * cycles + cycle);
            from.deallocate(block, bytes);
          }
          sums[i] = static_cast<double>(sum);
        });
  }

  Holdings fill(void** slots, Index threads, Index slots_each, RequestSizes sizes,
                int* full) override {
    const auto from = pool;
    const volatile int* const is_full = full;
    Holdings served;
    Kokkos::parallel_reduce(
        range(space, threads),
        KOKKOS_LAMBDA(Index thread, Index & blocks, Index & bytes) {
          for (Index i = thread * slots_each; i < (thread + 1) * slots_each && *is_full == 0; ++i) {
            if (slots[i] != nullptr) continue;
            slots[i] = from.allocate(sizes(i), attempts);
            if (slots[i] == nullptr) return static_cast<void>(Kokkos::atomic_exchange(full, 1));
            *static_cast<Index*>(slots[i]) = i;
            ++blocks;
            bytes += *is_full == 0 ? static_cast<Index>(sizes(i)) : 0;
          }
        },
        served.blocks, served.bytes);
    return served;
  }

  Index live_blocks() override {
    space.fence();
    typename decltype(pool)::usage_statistics statistics{};
    pool.get_usage_statistics(statistics);
    return static_cast<Index>(statistics.consumed_blocks);
  }

  std::size_t capacity_bytes() const override { return pool.capacity(); }
};

}  // namespace

std::unique_ptr<PeerPool> open_pool(const PeerSite& site, std::size_t bytes,
                                    std::size_t largest_block) {
  return with_space(site, [&](const auto& space) -> std::unique_ptr<PeerPool> {
    return std::make_unique<Pool<std::decay_t<decltype(space)>>>(space, bytes, largest_block);
  });
}

}  // namespace portbench::kernels::kokkos
