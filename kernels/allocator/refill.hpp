#pragma once

#include <bit>

#include "portbench/kernels/allocator/holding_workload.hpp"

namespace portbench::kernels {

/// Fill until the first null; free; fill again. With `Survivors`, one block in 4096 stays and the
/// size is the same. Without, all go and the size changes.
template <bool Survivors>
struct Refill {
  static constexpr bool integers = false;
  static constexpr Index kept_every = Survivors ? 4096 : 0;
  static constexpr Index least_pool_bytes = Index{1} << 20U;

  static RequestSizes second_sizes(RequestSizes first) {
    if (Survivors) return first;
    const Index larger = 4 * first.largest();
    return {larger <= static_cast<Index>(PoolConfig{}.largest_block) ? larger : first.bytes / 4};
  }

  /// What the pool promises: a multiple of 16 bytes, and of an eighth of the next power of two.
  static Index block_for(Index bytes) {
    const auto power = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(bytes)));
    return detail::round_up(bytes, std::max<Index>(power / 8, 16));
  }

  /// There are slots for a quarter more than can fit, and malloc's heap is as large as the pool if
  /// it can be.
  static Room room(const bench::Case& wanted) {
    const RequestSizes sizes = request_sizes(wanted);
    const Index threads = std::max<Index>(wanted.elements(), 1);
    const Index pool =
        std::max(bench::checked_product(threads, 2 * sizes.mean()), least_pool_bytes);
    const Index heap = std::max(pool, default_heap_bytes);
    const Index most =
        (wanted.device ? heap : pool) / std::min(sizes.mean(), second_sizes(sizes).mean());
    const Index slots_each = (most + most / 4) / threads + 1;
    return {.pool_bytes = pool,
            .heap_bytes = heap,
            .other_bytes = bench::checked_product(threads * slots_each, sizeof(void*))};
  }

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = allocator_spec(
        {.name = Survivors ? "survivors" : "exhaust",
         .summary = Survivors ? "fill, free all but one block in 4096, and fill again"
                              : "fill until a request fails, free, and fill with another size",
         .items_a_thread = 0,
         .room = room});
    spec.impls.back().backends = {"cuda"};  // the host's malloc has no limit to reach
    add_obstacle(spec, [](const bench::Case& wanted) {
      if (wanted.impl == "malloc" && wanted.elements() < gpu_malloc_threads)
        return "fewer than 4096 threads take too long to fill malloc's heap";
      return wanted.elements() == 0 ? "it takes a thread to fill a pool" : "";
    });
    return spec;
  }

  template <class Exec, std::same_as<double>>
  class On final : public HoldingWorkload<Exec> {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : HoldingWorkload<Exec>(target, wanted, seed, room(wanted)) {}

    bench::Run prelude(const std::string& /*impl*/) override {
      return [this] { this->release(); };
    }

    bench::Run bind(const std::string& impl) override {
      capacities_[impl] = this->capacity_bytes(impl);
      if (impl == "tuned")
        superblock_bytes_ = static_cast<Index>(this->pool().statistics().superblock_bytes);
      return [this, impl] {
        this->holder_ = impl;
        first_ = fill(this->sizes_);
        this->free_held(kept_every);
        const Holdings kept =
            Survivors ? sum(HeldIn{this->slots_.data(), last_sizes_}) : Holdings{};
        second_ = kept + fill(last_sizes_);
        early_nulls_[impl].require(verify_full(impl, this->sizes_, first_));
        early_nulls_[impl].require(verify_full(impl, last_sizes_, second_));
      };
    }

    bench::Outcome check(const std::string& impl, const bench::Run& run) override {
      this->release();
      nulls_ = 0;
      run();
      if (nulls_ != 2) return verify_count("fills that met a null", 2, nulls_);
      const std::vector<std::uintptr_t> addresses = this->slots_.read();
      const Holdings held = holdings_of(addresses, last_sizes_);
      bench::Outcome before = verify_count("blocks", second_.blocks, held.blocks);
      before.require(
          verify_count("blocks that lost their mark", 0, sum(LostMark{this->slots_.data()})));
      before.require(early_nulls_[impl]);
      measure(impl, held);
      bench::Outcome outcome = this->audit(addresses, last_sizes_);
      this->release();
      outcome.require(before);
      outcome.require(this->verify_no_leak(impl));
      return outcome;
    }

   private:
    template <class Term>
    auto sum(const Term& term) {
      return parallel_reduce(this->exec_, this->slots_.count(), term, Sum<decltype(term(0))>{});
    }

    Holdings fill(const RequestSizes& sizes) {
      deep_copy(this->exec_, full_, 0);
      void** const slots = this->slots_.data();
      const Index slots_each = this->slots_.count() / this->threads_;
      const auto with_ours = [&]<class Allocator>(const Allocator& allocator) {
        const FillSlots<Allocator> term{allocator, slots, slots_each, sizes, full_.data()};
        return parallel_reduce(this->exec_, this->threads_, term, Sum<Holdings>{});
      };
      const Holdings served =
          this->holder_ == peer_impl
              ? this->peer_pool().fill(slots, this->threads_, slots_each, sizes, full_.data())
              : this->with_allocator(this->holder_, with_ours);
      int full = 0;
      deep_copy(this->exec_, full, full_);
      nulls_ += full;
      return served;
    }

    /// The pool must hold all blocks of one size that fit. With mixed sizes each may leave
    /// superblocks partly filled, and the others have their own overhead; there a null is early
    /// below a tenth.
    bench::Outcome verify_full(const std::string& impl, const RequestSizes& sizes,
                               const Holdings& held) const {
      const auto bytes = static_cast<Index>(capacities_.at(impl));
      const bool exact = impl == "tuned" && sizes.bytes != RequestSizes::mixed;
      const Index due =
          exact ? bytes / superblock_bytes_ * (superblock_bytes_ / block_for(sizes.bytes))
                : bytes / (10 * sizes.mean());
      return verify_count("blocks at the first null", due,
                          exact ? held.blocks : std::min(held.blocks, due));
    }

    /// With the pool full.
    void measure(const std::string& impl, const Holdings& held) {
      bench::Metrics& metrics = this->metrics_[impl];
      std::size_t all_bytes = capacities_.at(impl);
      if (impl == "tuned") {
        const PoolStatistics statistics = this->pool().statistics();
        all_bytes = statistics.footprint_bytes;
        metrics["footprint_ratio"] = footprint_ratio(statistics, held.bytes);
      }
      const Index live = Survivors ? second_.bytes : std::min(first_.bytes, second_.bytes);
      metrics["usable_fraction"] = static_cast<double>(live) / static_cast<double>(all_bytes);

      if (impl == peer_impl) return;
      const View<int, 0, typename Exec::memory_space> served("served");
      const bench::Run ask =
          this->with_allocator(impl, [&]<class Allocator>(const Allocator& allocator) {
            const AskOnce<Allocator> body{
                allocator, static_cast<std::size_t>(last_sizes_.largest()), served.data()};
            return make_run([this, body] { parallel_for(this->exec_, 1, body); });
          });
      ask();  // loads the code
      const double seconds = this->seconds_of(ask);
      int was_served = 0;
      deep_copy(this->exec_, was_served, served);
      if (was_served == 0) metrics["seconds_to_fail"] = seconds;
    }

    RequestSizes last_sizes_ = second_sizes(this->sizes_);
    View<int, 0, typename Exec::memory_space> full_{"a request has failed"};
    std::map<std::string, std::size_t> capacities_;
    std::map<std::string, bench::Outcome> early_nulls_;  ///< of all runs
    Index superblock_bytes_ = 0;
    int nulls_ = 0;
    Holdings first_;
    Holdings second_;  ///< with the survivors
  };
};

}  // namespace portbench::kernels
