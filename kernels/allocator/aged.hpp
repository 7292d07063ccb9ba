#pragma once

#include "portbench/kernels/allocator/holding_workload.hpp"
#include "portbench/kernels/checks/reference.hpp"

namespace portbench::kernels {

/// parallel for (i) if (chosen(i)) { deallocate(block[i]);  block[i] = allocate(bytes(i)); }
///
/// Every run chooses each block anew, with the chance `replaced`.
struct Aged {
  static constexpr bool integers = false;
  static constexpr int ageing_runs = 100;
  static constexpr Index gpu_blocks = Index{1} << 22U;

  static Index percent(const bench::Case& wanted) {
    return std::stoll(wanted.params.at("replaced"));
  }

  static bench::KernelSpec spec() {
    bench::KernelSpec spec =
        allocator_spec({.name = "aged",
                        .summary = "a random part of many live blocks is replaced, again and again",
                        .room = room_for_one_each});
    spec.auto_elements = gpu_blocks;
    spec.most_auto_elements = [usual = spec.most_auto_elements](const bench::Case& wanted) {
      return wanted.device && wanted.impl == "tuned" ? gpu_blocks : usual(wanted);
    };
    spec.params.front().defaults = {"64"};
    spec.params.push_back({.name = "replaced",
                           .summary = "the percent of the blocks that a run replaces",
                           .defaults = {"5", "50"},
                           .choices = {"5", "50"},
                           .highest = 100});
    adjust_traffic(spec, [](bench::Traffic& traffic, const bench::Case& wanted) {
      traffic.items =
          detail::divide_up(bench::checked_product(traffic.items, percent(wanted)), 100);
      traffic.footprint_bytes = bench::checked_sum(
          traffic.footprint_bytes, bench::checked_product(wanted.elements(), 2 * sizeof(void*)));
    });
    return spec;
  }

  struct Choice {
    std::uint64_t key;
    std::uint64_t percent;

    PORTBENCH_FUNCTION bool operator()(Index i) const {
      return (mix(key + i) >> 32U) * 100 >> 32U < percent;
    }
  };

  /// A new block may be the old one again, so the checked run marks what it replaces.
  template <class Allocator>
  struct Replace {
    AllocateInto<Allocator> allocate;
    Choice is_chosen;
    double* marks;

    PORTBENCH_FUNCTION void operator()(Index i) const {
      if (marks != nullptr) marks[i] = is_chosen(i) ? 1 : 0;
      if (!is_chosen(i)) return;
      allocate.allocator.deallocate(allocate.slots[i]);
      allocate(i);
    }
  };

  /// Each implementation keeps blocks of its own, so that it ages once however the samples
  /// alternate.
  template <class Exec, std::same_as<double>>
  class On final : public AllocatorWorkload<Exec> {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : AllocatorWorkload<Exec>(target, wanted, seed, room_for_one_each(wanted)),
          sizes_(request_sizes(wanted, mix(seed))),
          choice_{seed, static_cast<std::uint64_t>(percent(wanted))} {}

    /// Malloc's blocks would stay for the life of the process.
    ~On() override {
      if (!slots_.contains("malloc")) return;
      try {
        Slots& slots = slots_.at("malloc");
        slots.mend();
        parallel_for(this->exec_, slots.count(), FreeFrom<MallocAllocator>{{}, slots.data()});
        this->exec_.fence();
      } catch (const BackendError&) {  // NOLINT(bugprone-empty-catch): the run has reported it
      }
    }

    void reset() override {}

    bench::Run bind(const std::string& impl) override {
      const auto [place, is_new] =
          slots_.try_emplace(impl, this->target_, this->threads_, choice_.key);
      Slots& slots = place->second;
      return this->with_allocator(impl, [&, fresh = is_new]<class Allocator>(
                                            const Allocator& allocator) {
        const AllocateInto<Allocator> allocate{allocator, slots.data(), sizes_,
                                               this->failures(impl)};
        bench::Run run = [this, &slots, allocate] {
          latest_ = &slots;
          slots.mend();
          choice_.key = mix(choice_.key + 1);
          double* const marks = this->checking_ ? marks_.template data<double>() : nullptr;
          parallel_for(this->exec_, slots.count(), Replace<Allocator>{allocate, choice_, marks});
        };
        if (fresh) parallel_for(this->exec_, slots.count(), allocate);
        for (int done = 0; fresh && done < ageing_runs; ++done) run();
        return run;
      });
    }

    /// The run chose the right blocks, left all others as they were, and all lie apart.
    bench::Outcome check(const std::string& impl, const bench::Run& run) override {
      Slots& slots = slots_.at(impl);
      slots.mend();
      const std::vector<std::uintptr_t> before = slots.read();
      marks_.fill_poison();
      this->checking_ = true;
      run();
      this->checking_ = false;
      const std::vector<std::uintptr_t> after = slots.read();
      bench::Outcome outcome = verify_addresses(after, sizes_, this->bounds(impl));
      outcome.require(
          verify_count("live blocks", slots.count(), holdings_of(after, sizes_).blocks));
      outcome.require(slots.verify_guards());
      outcome.require(verify_choice(before, after));
      outcome.require(this->verify_books(impl, slots.count()));
      if (!outcome.passed()) return outcome;
      for (const bool write : {true, false}) {
        const Stamp stamp{slots.data(), sizes_, write};
        outcome.require(verify_count(
            "damaged blocks", 0, parallel_reduce(this->exec_, slots.count(), stamp, Sum<Index>{})));
      }
      return outcome;
    }

    bench::Run spoil(const bench::Run& run, bench::Fault::Kind fault) override {
      return [this, run, fault] {
        run();
        latest_->spoil(fault);
      };
    }

   private:
    bench::Outcome verify_choice(const std::vector<std::uintptr_t>& before,
                                 const std::vector<std::uintptr_t>& after) const {
      Index moved = 0;
      for (Index i = 0; i < std::ssize(before); ++i) moved += !choice_(i) && before[i] != after[i];
      bench::Outcome outcome = marks_.verify(reference_by_index(choice_), 0);
      outcome.require(verify_count("blocks that moved without being chosen", 0, moved));
      return outcome;
    }

    RequestSizes sizes_;
    Choice choice_;  ///< of the last run
    std::map<std::string, Slots> slots_;
    Slots* latest_ = nullptr;
    Array& marks_ = this->add_array("the marks of replaced blocks", ArrayWorkload::Role::output);
  };
};

}  // namespace portbench::kernels
