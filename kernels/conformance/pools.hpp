#pragma once

#include <algorithm>

#include "portbench/kernels/conformance/suite.hpp"
#include "portbench/portable/parallel.hpp"
#include "portbench/portable/pool.hpp"

namespace portbench::kernels::conformance {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;

/// Threads that each hold at most one block of a pool. Most checks share its one kernel.
template <class Exec>
class Holders {
 public:
  Holders(const Exec& exec, const Pool<Exec>& pool, Index threads)
      : exec_(exec), step_{pool.allocator()}, slots_("blocks", {threads}) {
    step_.slots = slots_.data();
  }

  /// Threads without a block ask for one. Gives how many hold one then.
  Index ask(std::size_t bytes, std::size_t alignment = block_alignment_bytes) {
    step_.bytes = bytes;
    step_.alignment = alignment;
    return run(false, 0);
  }

  /// All free theirs, except every `kept_every`-th.
  Index free(Index kept_every = 0) { return run(true, kept_every); }

  /// Of the blocks held, from the pool's start and in rising order.
  std::vector<Index> offsets() const {
    std::vector<std::byte*> blocks(slots_.size());
    exec_.copy_bytes(static_cast<void*>(blocks.data()), static_cast<void*>(slots_.data()),
                     blocks.size() * sizeof(void*));
    exec_.fence();
    std::vector<Index> found;
    for (const std::byte* block : blocks) {
      if (block != nullptr)
        found.push_back(block - static_cast<const std::byte*>(step_.allocator.identity()));
    }
    std::ranges::sort(found);
    return found;
  }

  bool are_apart(Index bytes) const {
    const std::vector<Index> all = offsets();
    return std::ranges::adjacent_find(all, [bytes](Index a, Index b) { return b - a < bytes; }) ==
           all.end();
  }

  struct Step {
    PoolAllocator allocator;
    void** slots = nullptr;
    std::size_t bytes = 0;
    std::size_t alignment = 0;
    bool frees = false;
    Index kept_every = 0;

    PORTBENCH_FUNCTION Index operator()(Index i) const {
      if (!frees && slots[i] == nullptr) {
        slots[i] = allocator.allocate(bytes, alignment);
        if (slots[i] != nullptr) static_cast<char*>(slots[i])[bytes - 1] = 1;
      } else if (frees && (kept_every == 0 || i % kept_every != 0)) {
        allocator.deallocate(slots[i]);
        slots[i] = nullptr;
      }
      return slots[i] != nullptr ? 1 : 0;
    }
  };

 private:
  Index run(bool frees, Index kept_every) {
    step_.frees = frees;
    step_.kept_every = kept_every;
    return parallel_reduce(exec_, slots_.size(), step_, Sum<Index>{});
  }

  Exec exec_;
  Step step_;
  On<void*, Exec, 1> slots_;
};

inline void expect_count(const char* what, Index actual, Index expected) {
  expect_equal(what, static_cast<double>(actual), static_cast<double>(expected));
}

template <class Exec>
void sizes_that_are_not_served(const Exec& exec) {
  const Pool pool(exec, {.bytes = mib});
  Holders holders(exec, pool, 3);
  for (const std::size_t bytes : {std::size_t{0}, 64 * kib + 1, std::size_t{1} << 40U, SIZE_MAX})
    expect_count("the blocks of a size that is not served", holders.ask(bytes), 0);
  expect_count("the blocks aligned to more than the pool", holders.ask(16, 256), 0);
  expect_count("the blocks of the largest size", holders.ask(64 * kib), 3);
  expect_count("the requests that found no room", pool.statistics().failed_requests, 0);
  holders.free();
}

template <class Exec>
void odd_sizes_and_partial_warps(const Exec& exec) {
  const Pool pool(exec, {.bytes = 4 * mib});
  for (const Index threads : {1, 20, 33}) {
    for (const Index bytes : {1, 16, 17, 65, 1025, 32769}) {
      Holders holders(exec, pool, threads);
      expect_count("the blocks", holders.ask(bytes, 64), threads);
      expect("blocks are apart", holders.are_apart(bytes));
      expect("blocks are aligned",
             std::ranges::all_of(holders.offsets(), [](Index at) { return at % 64 == 0; }));
      expect_count("the live blocks", pool.statistics().live_blocks, threads);
      holders.free();
    }
  }
  expect_count("the live blocks at the end", pool.statistics().live_blocks, 0);
}

template <class Exec>
void sizes_between_powers(const Exec& exec) {
  const Pool pool(exec, {.bytes = 4 * mib});
  for (const auto& [bytes, block] : {std::pair<Index, Index>{65, 80},
                                     {96, 96},
                                     {100, 112},
                                     {520, 640},
                                     {3072, 3072},
                                     {28'000, 28'672}}) {
    const Index fitting = 64 * (65536 / block);
    Holders holders(exec, pool, fitting + 33);
    for (int round = 0; round < 2; ++round) {
      expect_count("the blocks of a full pool", holders.ask(bytes), fitting);
      expect("blocks are apart", holders.are_apart(bytes));
      expect_count("the live bytes", static_cast<Index>(pool.statistics().live_bytes),
                   fitting * block);
      holders.free();
    }
  }
}

template <class Exec>
void alignment_sets_the_size(const Exec& exec) {
  const Pool pool(exec, {.bytes = mib});
  Holders holders(exec, pool, 10'000);
  expect_count("the blocks of 65 bytes, aligned to 128", holders.ask(65, 128), mib / 128);
  holders.free();
}

template <class Exec>
void full_pools_give_null_and_recover(const Exec& exec) {
  for (const std::size_t total : {64 * kib, 704 * kib}) {
    const Pool pool(exec, {.bytes = total});
    Holders holders(exec, pool, static_cast<Index>(total / 16 + 77));
    for (const Index bytes : {16, 16, 4096, 16, 65536, 48}) {
      // A pool of one superblock admits no size between the powers of two.
      const Index block = bytes == 48 && total == 64 * kib ? 64 : bytes;
      const Index fitting = static_cast<Index>(total) / 65536 * (65536 / block);
      const Index failed = pool.statistics().failed_requests;
      expect_count("the blocks of a full pool", holders.ask(bytes), fitting);
      expect("blocks are apart", holders.are_apart(bytes));
      expect_count("the requests that found no room", pool.statistics().failed_requests - failed,
                   static_cast<Index>(total / 16 + 77) - fitting);
      holders.free();
    }
  }
}

template <class Exec>
void survivors_leave_the_rest_usable(const Exec& exec) {
  constexpr Index blocks = mib / 16;
  const Pool pool(exec, {.bytes = mib});
  Holders holders(exec, pool, blocks);
  for (const Index kept_every : {4096, 2, 7}) {
    expect_count("the blocks of a full pool", holders.ask(16), blocks);
    expect("blocks are apart", holders.are_apart(16));
    holders.free(kept_every);
  }
  holders.free();
}

/// Each thread frees a block and asks again, so there is always room for it, and for no more.
template <class Exec>
void churn_in_a_full_pool(const Exec& exec, Index threads) {
  const Pool pool(exec,
                  {.bytes = static_cast<std::size_t>(threads) * 256, .largest_block = 4 * kib});
  Holders holders(exec, pool, threads);
  const PoolAllocator allocator = pool.allocator();
  const Index left = std::min<Index>(exec.concurrency(), threads);
  Holders ballast(exec, pool, threads - left);
  ballast.ask(256);
  const Index nulls = parallel_reduce(
      exec, left,
      PORTBENCH_LAMBDA(Index) {
        Index count = 0;
        for (int round = 0; round < 200; ++round) {
          void* const block = allocator.allocate(256);
          count += allocator.contains(block) ? 0 : 1;
          allocator.deallocate(block);
        }
        return count;
      },
      Sum<Index>{});
  ballast.free();
  expect_count("the nulls and the blocks outside the pool", nulls, 0);
  expect_count("the blocks, some of which other threads freed", holders.ask(256), threads);
  holders.free();
}

template <class Exec>
void no_null_while_there_is_room(const Exec& exec) {
  for (const Index superblocks : {1, 2, 3, 64}) churn_in_a_full_pool(exec, 16 * superblocks);
}

template <class Exec>
void leaks_are_reported(const Exec& exec) {
  PoolStatistics last;
  {
    const Pool pool(
        exec, {.bytes = mib, .on_leak = [&](const PoolStatistics& leaked) { last = leaked; }});
    Holders holders(exec, pool, 10);
    holders.ask(120);
    holders.free(5);
  }
  expect_count("the leaked blocks", last.live_blocks, 2);
  expect_count("their bytes", static_cast<Index>(last.live_bytes), 256);
  expect_count("the leaked blocks of 128 bytes", last.classes.at(3).live_blocks, 2);
}

template <class Exec>
void offsets_past_4_gib(const Exec& exec) {
  constexpr Index blocks = 5 * 64;
  const Pool pool(exec, {.bytes = blocks * 16 * mib, .largest_block = 16 * mib});
  Holders large(exec, pool, blocks - 1);
  Holders small(exec, pool, 1000);
  expect_count("the large blocks", large.ask(16 * mib), blocks - 1);
  expect_count("the small blocks", small.ask(16), 1000);
  expect("blocks are apart", large.are_apart(16 * mib) && small.are_apart(16));
  expect("a block lies past 4 GiB", large.offsets().back() > Index{1} << 32U);
  large.free();
  small.free();
  expect_count("the empty superblocks", pool.statistics().empty_superblocks, blocks);
}

template <class Exec>
void add_pool_checks(Suite<Exec>& suite) {
  suite.add("pool/sizes_that_are_not_served", sizes_that_are_not_served);
  suite.add("pool/odd_sizes_and_partial_warps", odd_sizes_and_partial_warps);
  suite.add("pool/full_pools_give_null_and_recover", full_pools_give_null_and_recover);
  suite.add("pool/sizes_between_powers", sizes_between_powers);
  suite.add("pool/alignment_sets_the_size", alignment_sets_the_size);
  suite.add("pool/survivors_leave_the_rest_usable", survivors_leave_the_rest_usable);
  suite.add("pool/no_null_while_there_is_room", no_null_while_there_is_room);
  suite.add("pool/leaks_are_reported", leaks_are_reported);
  suite.add("pool/offsets_past_4_gib", offsets_past_4_gib, 5200 * mib);
}

}  // namespace portbench::kernels::conformance
