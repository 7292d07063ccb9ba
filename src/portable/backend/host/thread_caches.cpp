#include "portbench/portable/backend/host/thread_caches.hpp"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include <span>
#include <thread>
#include <utility>

namespace portbench::detail {
namespace {

/// What a thread may keep of one size; at least one block.
constexpr std::size_t shelf_bytes = std::size_t{32} << 10U;

bool membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

/// A thread that ends passes its number on, and with it its caches.
class NumberedThread {
 public:
  NumberedThread() {
    for (std::uint32_t number = 1; number < taken.size() && thread_number == 0; ++number) {
      if (!taken[number].exchange(true)) thread_number = number;
    }
  }
  NumberedThread(const NumberedThread&) = delete;
  NumberedThread& operator=(const NumberedThread&) = delete;
  ~NumberedThread() { taken[std::exchange(thread_number, 0)] = false; }

 private:
  static inline std::array<std::atomic<bool>, ThreadCaches::most_threads> taken{};
};

std::uint32_t number_this_thread() {
  static thread_local const NumberedThread numbered;
  return thread_number;
}

void* take_one(const Superblocks& pool, int size_class) {
  const Grant grant = pool.take(size_class, 1, number_this_thread());
  return grant.count > 0 ? pool.block_of(grant, 0, size_class) : nullptr;
}

/// Neighbours go back together.
void give_all(const Superblocks& pool, std::span<void* const> blocks) {
  while (!blocks.empty()) {
    const BlockPlace first = pool.locate(blocks.front());
    const std::size_t most =
        std::min<std::size_t>(blocks.size(), pool.capacity(first.size_class) - first.index);
    std::uint32_t run = 1;
    while (run < most &&
           blocks[run] == pool.address({first.superblock, first.index + run, first.size_class}))
      ++run;
    pool.unmark(first, run);
    pool.count_freed(first.superblock, run);
    blocks = blocks.subspan(run);
  }
}

}  // namespace

ThreadCaches::ThreadCaches() : can_recall_(membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)) {
  enabled_.reserve(most_threads);
}

void ThreadCaches::Cache::shelve_latest(const Superblocks& pool) {
  if (latest_class == no_class) return;
  Shelf& shelf = (*shelves)[std::exchange(latest_class, no_class)];
  if (shelf.count == shelf.limit)
    give_all(pool, {shelf.blocks.data(), std::exchange(shelf.count, 0)});
  shelf.blocks[shelf.count++] = latest;
}

void* ThreadCaches::take_uncached(const Superblocks& pool, int size_class) {
  void* const block = take_one(pool, size_class);
  if (block == nullptr) native::add_to_word(pool.failures, 1);
  return block;
}

void* ThreadCaches::take_from_shelf(const Superblocks& pool, int size_class) {
  void* block = nullptr;
  if (const Visit cache(*this); cache) {
    cache->shelve_latest(pool);  // which leaves its place to the block that is taken now
    Shelf& shelf = (*cache->shelves)[size_class];
    if (shelf.count == 0) {
      const Grant grant = pool.take(size_class, shelf.limit, thread_number);
      for (std::uint32_t k = grant.count; k > 0; --k)
        shelf.blocks[shelf.count++] = pool.block_of(grant, k - 1, size_class);
    }
    if (shelf.count > 0) return shelf.blocks[--shelf.count];
  } else {
    block = take_one(pool, size_class);
  }
  if (block != nullptr) {
    enable(pool);
    return block;
  }
  // No cache is switched on again until this last try is over.
  const std::scoped_lock lock(mutex_);
  recall_locked(pool);
  return take_uncached(pool, size_class);
}

void ThreadCaches::give_to_shelf(const Superblocks& pool, void* block, int size_class) {
  if (const Visit cache(*this); cache) {
    cache->shelve_latest(pool);
    cache->latest = block;
    cache->latest_class = size_class;
    return;
  }
  give_all(pool, {&block, 1});
  enable(pool);
}

void ThreadCaches::enable(const Superblocks& pool) {
  if (!can_recall_ || number_this_thread() == 0) return;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  Cache& cache = caches_[thread_number];
  if (!lock || cache.enabled) return;
  if (!cache.shelves) {
    cache.shelves = std::make_unique<Shelves>();
    std::size_t blocks = shelf_bytes >> pool.smallest_shift;
    for (Shelf& shelf : *cache.shelves) {
      shelf.limit = std::clamp<std::size_t>(blocks, 1, shelf.blocks.size());
      blocks /= 2;
    }
  }
  enabled_.push_back(&cache);
  cache.enabled = true;
}

void ThreadCaches::recall(const Superblocks& pool) {
  const std::scoped_lock lock(mutex_);
  recall_locked(pool);
}

void ThreadCaches::recall_locked(const Superblocks& pool) {
  if (enabled_.empty()) return;
  for (Cache* cache : enabled_) cache->enabled = false;
  // After this, each owner either shows its visit, or will see that its cache is off.
  membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
  for (Cache* cache : enabled_) {
    while (cache->visited.load(std::memory_order_acquire)) std::this_thread::yield();
    cache->shelve_latest(pool);
    for (Shelf& shelf : *cache->shelves)
      give_all(pool, {shelf.blocks.data(), std::exchange(shelf.count, 0)});
  }
  enabled_.clear();
}

}  // namespace portbench::detail
