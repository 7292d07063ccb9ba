#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "portbench/portable/allocators.hpp"
#include "portbench/portable/backend/backend.hpp"
#include "portbench/portable/detail/pool_layout.hpp"
#include "portbench/portable/view.hpp"

namespace portbench {

/// A fixed amount of a back end's memory, in which any thread of any kernel can allocate and free
/// blocks. A kernel captures the handle that `allocator()` returns.
template <Backend Exec>
class Pool {
 public:
  /// Throws InvalidArgument or OutOfMemory.
  Pool(const Exec& exec, PoolConfig config) {
    exec.activate();
    state_ = std::make_unique<State>(exec, std::move(config));
  }

  PoolAllocator allocator() const { return PoolAllocator(state_->superblocks); }

  /// Lets `DefaultAllocator` use this pool, until another takes its place or it is destroyed. No
  /// block of the earlier default may be live: `DefaultAllocator` would free it to this one.
  void make_default() const { detail::set_default_pool(state_->exec, state_->superblocks); }

  /// Waits for the device, and counts the blocks. Other CPU threads must not be using the pool.
  PoolStatistics statistics() const { return state_->statistics(); }

 private:
  struct State {
    template <class T>
    using Memory = View<T, 1, typename Exec::memory_space>;

    State(const Exec& where, PoolConfig sizes) : exec(where), config(std::move(sizes)) {}
    State(const State&) = delete;
    State& operator=(const State&) = delete;

    ~State() {
      try {
        const PoolStatistics last = statistics();
        detail::unset_default_pool(exec, superblocks);
        detail::report_leak(config, last);
      } catch (const BackendError&) {  // NOLINT(bugprone-empty-catch): a failed GPU tells nothing
      }
    }

    PoolStatistics statistics() const {
      detail::settle(exec, superblocks);
      std::vector<std::uint64_t> words(layout.summary_words());
      exec.copy_bytes(words.data(), books.data(), words.size() * sizeof(std::uint64_t));
      exec.fence();
      return layout.summarise(words);
    }

    Exec exec;
    PoolConfig config;
    detail::PoolLayout layout{config};
    Memory<std::byte> blocks{config.label, {layout.block_bytes()}, Contents::uninitialised};
    Memory<std::uint64_t> books{config.label, {layout.book_words()}};
    std::shared_ptr<detail::ThreadCaches> caches = detail::make_caches(exec);
    detail::Superblocks superblocks = layout.place(blocks.data(), books.data(), caches.get());
  };

  std::unique_ptr<State> state_;
};

}  // namespace portbench
