#include <gtest/gtest.h>

#include <atomic>
#include <random>
#include <thread>

#include "portbench/portable/backend/serial/serial.hpp"
#include "portbench/portable/pool.hpp"

// Built with ThreadSanitizer. The threads are std::thread, since it cannot see libgomp's ordering.
namespace portbench {
namespace {

template <class Work>
void on_threads(int count, const Work& work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int thread = 0; thread < count; ++thread) threads.emplace_back(work, thread);
}

/// Plain writes and reads, so that a block which changes hands unordered is a reported race.
void* take_and_fill(const PoolAllocator& allocator, std::size_t words) {
  auto* const block = static_cast<std::size_t*>(allocator.allocate(words * sizeof(std::size_t)));
  if (block != nullptr) std::fill_n(block, words, words);
  return block;
}

void check_and_free(const PoolAllocator& allocator, void* block) {
  if (block == nullptr) return;
  const auto* const words = static_cast<const std::size_t*>(block);
  EXPECT_EQ(std::count(words, words + words[0], words[0]), words[0]);
  allocator.deallocate(block);
}

TEST(PoolRaces, BlocksPassBetweenThreadsOfARoomyAndOfAFullPool) {
  for (const std::size_t bytes : {1 << 20, 8 << 10}) {
    const Pool pool(Serial(), {.bytes = bytes, .largest_block = 1024});
    const PoolAllocator allocator = pool.allocator();
    std::array<std::atomic<void*>, 64> slots{};
    for (int generation = 0; generation < 3; ++generation) {  // new threads inherit the caches
      on_threads(6, [&](int thread) {
        std::mt19937 random(generation * 6 + thread);
        for (int step = 0; step < 5000; ++step) {
          void* const block = take_and_fill(allocator, 1 + random() % (2U << random() % 7));
          check_and_free(allocator, slots[random() % slots.size()].exchange(block));
        }
      });
    }
    for (std::atomic<void*>& slot : slots) check_and_free(allocator, slot);
    EXPECT_EQ(pool.statistics().live_blocks, 0);
    EXPECT_EQ(pool.statistics().failed_requests > 0, bytes < 1 << 20);
  }
}

/// Here only the pool orders the threads, and any block that one keeps is needed by another.
TEST(PoolRaces, AsManyBlocksAsThreadsAreEnough) {
  constexpr int threads = 4;
  for (const std::size_t superblock : {256, 512, 1024}) {
    const Pool pool(Serial(), {.bytes = threads * 256, .largest_block = superblock});
    const PoolAllocator allocator = pool.allocator();
    on_threads(threads, [&](int /*thread*/) {
      for (int step = 0; step < 30'000; ++step) {
        void* const block = take_and_fill(allocator, 32);
        ASSERT_TRUE(allocator.contains(block));
        if (step % 64 == 0) std::this_thread::yield();
        check_and_free(allocator, block);
      }
    });
    EXPECT_EQ(pool.statistics().live_blocks, 0);
  }
}

}  // namespace
}  // namespace portbench
