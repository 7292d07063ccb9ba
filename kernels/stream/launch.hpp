#pragma once

#include "portbench/kernels/support/array_workload.hpp"
#include "portbench/kernels/support/kernel.hpp"
#include "portbench/kernels/support/reference.hpp"
#include "portbench/portable/parallel.hpp"

namespace portbench::kernels {

/// parallel for (i < 256) {}
///
/// An empty loop leaves nothing to check. So the body tests a pointer, which is null in timed runs;
/// in the checked run the same compiled loop numbers its iterations through it.
struct Launch {
  static constexpr bool integers = false;
  static constexpr Index iterations = 256;

  static bench::KernelSpec spec() {
    return {.name = "launch",
            .family = "stream",
            .summary = "the latency of an empty parallel loop",
            .impls = {{"tuned"}, {"raw"}},
            .params = {{.name = "wait",
                        .summary = "wait for each loop before starting the next",
                        .defaults = {"yes"},
                        .choices = {"yes", "no"}}},
            .traffic = [](const bench::Case&) { return bench::Traffic{.items = 1}; }};
  }

  struct Body {
    double* marks;
    PORTBENCH_FUNCTION void operator()(Index i) const {
      if (marks != nullptr) marks[i] = static_cast<double>(i);
    }
  };

  template <class Exec, class T>
  class On final : public ArrayWorkload {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : ArrayWorkload(target, wanted, seed),
          exec_(target.exec()),
          marks_(add_array("the iterations' marks", Role::output, {.extents = {iterations}})) {}

    bench::Run bind(const std::string& impl) override {
      return [this, raw = impl == "raw", wait = wanted().params.at("wait") == "yes"] {
        const Body body{checking_ ? marks_.data<double>() : nullptr};
        raw ? raw_for(exec_, iterations, body) : parallel_for(exec_, iterations, body);
        if (wait) exec_.fence();
      };
    }

    bench::Outcome check(const std::string& /*impl*/, const bench::Run& run) override {
      reset();
      checking_ = true;
      run();
      checking_ = false;
      return marks_.verify(reference_by_index([](Index i) { return static_cast<double>(i); }), 0);
    }

   private:
    const Exec& exec_;
    Array& marks_;
  };
};

}  // namespace portbench::kernels
