#pragma once

#include "portbench/kernels/allocator/holding_workload.hpp"

namespace portbench::kernels {

/// parallel for (i) block[i] = allocate(bytes(i));   The blocks are freed between runs.
struct Alloc {
  static constexpr bool integers = false;

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = allocator_spec({.name = "alloc",
                                             .summary = "each thread asks for one block",
                                             .has_raw = true,
                                             .room = room_for_one_each});
    spec.own_faults = {bench::Fault::Kind::overlap};
    return spec;
  }

  template <class Exec, std::same_as<double>>
  class On final : public HoldingWorkload<Exec> {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : HoldingWorkload<Exec>(target, wanted, seed, room_for_one_each(wanted)) {}

    /// One request loads the code, and the round after it is the allocator's first.
    bench::Run bind(const std::string& impl) override {
      this->release();
      this->allocation(impl, std::min<Index>(this->threads_, 1))();
      this->release();
      bench::Run run = this->allocation(impl, this->threads_);
      this->metrics_[impl]["cold_seconds"] = this->seconds_of(run);
      return run;
    }

    bench::Run prelude(const std::string& /*impl*/) override {
      return [this] { this->release(); };
    }

    bench::Outcome check(const std::string& impl, const bench::Run& run) override {
      this->release();
      run();
      const std::vector<std::uintptr_t> addresses = this->slots_.read();
      const Holdings held = holdings_of(addresses, this->sizes_);
      if (impl == "tuned") {
        this->metrics_[impl]["footprint_ratio"] =
            footprint_ratio(this->pool().statistics(), held.bytes);
      }
      bench::Outcome outcome = this->audit(addresses, this->sizes_);
      this->release();
      outcome.require(this->verify_books(impl));
      outcome.require(verify_count("blocks", this->threads_, held.blocks));
      return outcome;
    }

    bench::Run spoil(const bench::Run& run, bench::Fault::Kind fault) override {
      if (fault == bench::Fault::Kind::overlap)
        return this->allocation("raw", this->threads_, true);
      return HoldingWorkload<Exec>::spoil(run, fault);
    }
  };
};

}  // namespace portbench::kernels
