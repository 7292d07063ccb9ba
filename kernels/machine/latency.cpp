// repeat (loads) p = *p;

#include "portbench/kernels/arrays/array_workload.hpp"
#include "portbench/kernels/checks/reference.hpp"
#include "portbench/kernels/machine/machine_kernel.hpp"

namespace portbench::kernels {
namespace {

/// Enough to hide a launch. It is prime, so that a run does not end where it began.
constexpr Index loads_a_run = 32'771;

class Latency final : public ArrayWorkload {
 public:
  explicit Latency(const MachineCase& asked)
      : ArrayWorkload(asked.target, asked.wanted, asked.seed), loops_(asked.loops) {}

  void reset() override {
    ArrayWorkload::reset();
    loops_->build(cycle_);
    cursor_.set(0, address_at(0));
  }

  /// Each run goes on where the last one ended, and so never meets the lines that it left cached.
  bench::Run bind(const std::string& /*impl*/) override {
    return
        [this] { loops_->chase(cycle_, loads_a_run, cursor_.data<void*>(), end_.data<void*>()); };
  }

  bench::Outcome check(const std::string& /*impl*/, const bench::Run& run) override {
    const double last = address_at(loads_a_run % lines_);
    return check_exact(run, end_, reference_by_index([last](Index) { return last; }));
  }

 private:
  double address_at(Index step) const {
    return static_cast<double>(reinterpret_cast<std::uintptr_t>(cycle_.line(step)));
  }

  std::shared_ptr<MachineLoops> loops_;
  Index lines_ = wanted().elements() / Cycle::line_bytes;
  Array& end_ = add_array("the last address", Role::output, {ElementType::i64, {1}});
  Array& cursor_ = add_scalar("the cursor", ElementType::i64);
  Array& links_ =
      add_array("the cycle", Role::scalar, {ElementType::i64, {lines_ * Cycle::line_bytes / 8}});
  Cycle cycle_{links_.data<std::byte>(), lines_, Permutation("random", lines_, links_.key())};
};

}  // namespace

MachineKernel latency_kernel() {
  return {{.name = "latency",
           .summary = "dependent loads in a random cycle; the size is in bytes",
           .impls = {{"tuned"}},
           .ranks = {1},
           .traffic =
               [](const bench::Case& wanted) {
                 const Index bytes = wanted.elements();
                 return bench::Traffic{
                     .items = loads_a_run,
                     .footprint_bytes = bench::checked_sum(bytes, 7 * Array::guard_bytes),
                     .touched_bytes = bytes,
                     .needs_one_thread = true};
               },
           .obstacle =
               [](const bench::Case& wanted) {
                 return wanted.elements() / Cycle::line_bytes > INT32_MAX
                            ? "latency takes sizes below 128 GiB"
                            : needs_bytes(Cycle::line_bytes)(wanted);
               },
           .probe = bench::Probe::latency},
          make_workload<Latency>};
}

}  // namespace portbench::kernels
