#pragma once

#include "portbench/kernels/arrays/permutation.hpp"
#include "portbench/kernels/conformance/pools.hpp"

namespace portbench::kernels::conformance {

/// Threads allocate blocks of random sizes, fill them, and swap them for whatever lies in a random
/// one of some shared slots. They check that block and free it. So lanes free what other warps and
/// earlier kernels allocated, from different branches, while the sizes drift.
struct Soak {
  PoolAllocator allocator;
  std::uint64_t* slots;
  Index slot_count;
  std::uint64_t key;
  int steps;  ///< 0 empties the caller's slot
  int size_shift;

  struct Tally {
    Index operations = 0;
    Index nulls = 0;
    Index damaged = 0;
    PORTBENCH_FUNCTION Tally operator+(const Tally& other) const {
      return {operations + other.operations, nulls + other.nulls, damaged + other.damaged};
    }
  };

  PORTBENCH_FUNCTION Tally operator()(Index thread) const {
    Tally tally;
    for (int step = 0; step < (steps > 0 ? steps : 1); ++step) {
      const std::uint64_t drawn = mix(key + thread * steps + step);
      const bool allocates = steps > 0 && drawn >> 61U != 0;
      std::uint64_t* const block = allocates ? make(drawn, tally) : nullptr;
      const Index slot =
          steps > 0 ? static_cast<Index>(drawn >> 8U & 0xFFFFFFU) % slot_count : thread;
      check_and_free(swap(slots + slot, block), tally);
    }
    return tally;
  }

  /// A stamp in every 16 bytes, the least by which two blocks can overlap.
  PORTBENCH_FUNCTION std::uint64_t* make(std::uint64_t drawn, Tally& tally) const {
    const std::uint64_t pairs =
        1 + (drawn >> 32U & 0xFFFFU) % (1U << ((drawn >> 48U & 0xFFU) % 4 + size_shift));
    auto* const block = static_cast<std::uint64_t*>(allocator.allocate(16 * pairs));
    ++(block == nullptr ? tally.nulls : tally.operations);
    for (std::uint64_t k = 0; block != nullptr && k < pairs; ++k)
      block[2 * k] = drawn << 16U | pairs;
    return block;
  }

  PORTBENCH_FUNCTION void check_and_free(std::uint64_t* block, Tally& tally) const {
    if (block == nullptr) return;
    const std::uint64_t pairs = block[0] & 0xFFFFU;
    bool damaged = pairs == 0 || !allocator.contains(block + 2 * pairs - 1);
    for (std::uint64_t k = 1; !damaged && k < pairs; ++k) damaged = block[2 * k] != block[0];
    block[0] = 0;  // which a second owner would notice
    allocator.deallocate(block);
    ++(damaged ? tally.damaged : tally.operations);
  }

  PORTBENCH_FUNCTION static std::uint64_t* swap(std::uint64_t* slot, std::uint64_t* block) {
    using namespace detail::native;
    before_giving();
    std::uint64_t seen = 0;
    for (std::uint64_t found = 0;
         (found = replace_word(slot, seen, reinterpret_cast<std::uint64_t>(block))) != seen;)
      seen = found;
    after_taking();
    return reinterpret_cast<std::uint64_t*>(seen);  // NOLINT(performance-no-int-to-ptr)
  }
};

/// Until this many allocations and frees have succeeded, and each range of sizes has had a round.
/// Gives the count of nulls.
template <class Exec>
Index soak(const Exec& exec, Index operations, Index threads, std::size_t pool_bytes) {
  const Pool pool(exec, {.bytes = pool_bytes, .largest_block = 4 * kib});
  const On<std::uint64_t, Exec, 1> slots("slots", {threads});
  Soak body{pool.allocator(), slots.data(), threads, 0, 8, 0};
  Soak::Tally tally;
  constexpr int ranges = 4;
  for (int round = 0; (round < ranges || tally.operations < operations) && tally.damaged == 0;
       ++round) {
    body.key = mix(round + 1);
    body.size_shift = round % ranges;
    const Soak::Tally more = parallel_reduce(exec, threads, body, Sum<Soak::Tally>{});
    expect("some requests are served", more.operations > 0);
    tally = tally + more;
  }
  body.steps = 0;
  tally = tally + parallel_reduce(exec, threads, body, Sum<Soak::Tally>{});
  expect_count("the damaged blocks", tally.damaged, 0);
  const PoolStatistics statistics = pool.statistics();
  expect_count("the leaked blocks", statistics.live_blocks, 0);
  expect_count("the requests that found no room", statistics.failed_requests, tally.nulls);
  Holders holders(exec, pool, static_cast<Index>(statistics.capacity_bytes / 256));
  expect_count("the blocks that then fill the pool", holders.ask(256),
               static_cast<Index>(statistics.capacity_bytes / 256));
  holders.free();
  return tally.nulls;
}

template <class Exec>
void short_soak(const Exec& exec) {
  expect_count("the nulls of a roomy pool", soak(exec, 500'000, 4099, 32 * mib), 0);
  expect("a tight pool runs full", soak(exec, 100'000, 1031, 64 * kib) > 0);
}

/// 10^9 operations on a GPU, and a twentieth of that on the CPU.
template <class Exec>
void long_soak(const Exec& exec) {
  const Index operations = Exec::memory_space::host_accessible ? 50'000'000 : 1'000'000'000;
  expect_count("the nulls of a roomy pool", soak(exec, operations, 1'000'003, 2048 * mib), 0);
  expect("a tight pool runs full", soak(exec, operations / 100, 50'021, 4 * mib) > 0);
}

template <class Exec>
void add_soak_checks(Suite<Exec>& suite) {
  suite.add("pool/short_soak", short_soak);
  suite.add("pool/long_soak", long_soak, 2200 * mib);
}

}  // namespace portbench::kernels::conformance
