#pragma once

#include "portbench/kernels/allocator/holding_workload.hpp"

namespace portbench::kernels {

/// parallel for (i) { deallocate(block[i]);  block[i] = null; }   They are allocated between runs.
struct Free {
  static constexpr bool integers = false;

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = allocator_spec(
        {.name = "free", .summary = "each thread frees one block", .room = room_for_one_each});
    spec.params.push_back(
        {"order", "whose block a thread frees", {"same", "shuffled"}, {"same", "shuffled"}});
    add_obstacle(spec, [](const bench::Case& wanted) {
      return wanted.elements() > INT32_MAX ? "the size must be below 2^31" : "";
    });
    return spec;
  }

  /// Thread i is given the block of request `order(i)`.
  struct Deal {
    void** to;
    void* const* from;
    Permutation order;
    PORTBENCH_FUNCTION void operator()(Index i) const { to[i] = from[order(i)]; }
  };

  template <class Exec, std::same_as<double>>
  class On final : public HoldingWorkload<Exec> {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : HoldingWorkload<Exec>(target, wanted, seed, room_for_one_each(wanted)),
          order_("random", this->threads_, seed) {}

    /// One block loads the code, and the round after it is the allocator's first.
    bench::Run bind(const std::string& impl) override {
      this->release();
      this->allocation(impl, std::min<Index>(this->threads_, 1))();
      bench::Run run = [this] { this->free_held(); };
      run();
      prelude(impl)();
      this->metrics_[impl]["cold_seconds"] = this->seconds_of(run);
      return run;
    }

    bench::Run prelude(const std::string& impl) override {
      return [this, allocate = this->allocation(impl, this->threads_)] {
        allocate();
        shuffle();
      };
    }

    bench::Outcome check(const std::string& impl, const bench::Run& run) override {
      this->release();
      this->allocation(impl, this->threads_)();
      bench::Outcome outcome = this->audit(this->slots_.read(), this->sizes_);
      this->release();
      prelude(impl)();
      run();
      const Holdings left = holdings_of(this->slots_.read(), this->sizes_);
      outcome.require(verify_count("blocks that were not freed", 0, left.blocks));
      outcome.require(this->slots_.verify_guards());
      outcome.require(this->verify_books(impl));
      return outcome;
    }

    /// One block is hidden from the run.
    bench::Run spoil(const bench::Run& run, bench::Fault::Kind fault) override {
      return [this, run, fault] {
        this->slots_.spoil(fault == bench::Fault::Kind::overrun ? fault : bench::Fault::Kind::tail);
        run();
        this->slots_.mend();
      };
    }

   private:
    void shuffle() {
      if (this->wanted().params.at("order") != "shuffled") return;
      void** const slots = this->slots_.data();
      this->exec_.copy_bytes(static_cast<void*>(dealt_.data()), static_cast<void*>(slots),
                             this->threads_ * sizeof(void*));
      parallel_for(this->exec_, this->threads_, Deal{slots, dealt_.data(), order_});
    }

    Permutation order_;
    View<void*, 1, typename Exec::memory_space> dealt_{"the blocks in order", {this->threads_}};
  };
};

}  // namespace portbench::kernels
