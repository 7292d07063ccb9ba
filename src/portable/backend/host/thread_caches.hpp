#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "portbench/portable/detail/superblocks.hpp"

namespace portbench::detail {

/// A small number that no other running thread has. 0 is none: not yet, or none was left.
inline constinit thread_local std::uint32_t thread_number = 0;

/// The free blocks that each CPU thread keeps from one pool. One locked instruction takes about as
/// long as malloc and free together, so an owner uses none. A thread that finds the pool full pays
/// instead: it switches the caches off, has the system order every thread's memory accesses, and
/// takes the blocks back.
class ThreadCaches {
 public:
  static constexpr std::uint32_t most_threads = 1024;

  ThreadCaches();

  void* take(const Superblocks& pool, int size_class) {
    if (const Visit cache(*this); cache && cache->latest_class == size_class) [[likely]] {
      cache->latest_class = no_class;
      return cache->latest;
    }
    return take_from_shelf(pool, size_class);
  }

  void give(const Superblocks& pool, void* block) {
    const int size_class = pool.locate(block).size_class;
    if (const Visit cache(*this); cache && cache->latest_class == no_class) [[likely]] {
      cache->latest = block;
      cache->latest_class = size_class;
      return;
    }
    give_to_shelf(pool, block, size_class);
  }

  void* take_uncached(const Superblocks& pool, int size_class);

  /// Takes back what all threads keep.
  void recall(const Superblocks& pool);

 private:
  static constexpr int no_class = -1;

  struct Shelf {
    std::uint32_t count = 0;
    std::uint32_t limit = 0;
    std::array<void*, Superblocks::most_at_once> blocks{};
  };

  using Shelves = std::array<Shelf, SuperblockHeader::most_blocks_shift + 1>;

  struct alignas(alignment_bytes) Cache {
    std::atomic<bool> visited = false;  ///< by its owner
    std::atomic<bool> enabled = false;  ///< changes under the mutex
    /// The block freed last has a fixed place, so a take need not wait for the give before it to
    /// look its size up. That halves the time of a pair.
    int latest_class = no_class;
    void* latest = nullptr;
    std::unique_ptr<Shelves> shelves;

    void shelve_latest(const Superblocks& pool);
  };

  /// True if the caller's cache is its own until the visit ends.
  class Visit {
   public:
    explicit Visit(ThreadCaches& all) : cache_(all.caches_[thread_number]) {
      cache_.visited.store(true, std::memory_order_relaxed);
      std::atomic_signal_fence(std::memory_order_seq_cst);  // `recall` makes this a real fence
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { cache_.visited.store(false, std::memory_order_release); }

    explicit operator bool() const { return cache_.enabled.load(std::memory_order_acquire); }
    Cache* operator->() const { return &cache_; }

   private:
    Cache& cache_;
  };

  void* take_from_shelf(const Superblocks& pool, int size_class);
  void give_to_shelf(const Superblocks& pool, void* block, int size_class);
  void enable(const Superblocks& pool);
  void recall_locked(const Superblocks& pool);

  std::array<Cache, most_threads> caches_;  ///< the first is never enabled
  std::mutex mutex_;
  std::vector<Cache*> enabled_;
  bool can_recall_;
};

}  // namespace portbench::detail
