// repeat (passes) for (i) sum += word[i];

#include <atomic>
#include <numeric>

#include "portbench/kernels/arrays/array_workload.hpp"
#include "portbench/kernels/checks/reference.hpp"
#include "portbench/kernels/machine/machine_kernel.hpp"

namespace portbench::kernels {
namespace {

constexpr Index word_bytes = sizeof(std::uint32_t);

/// A run reads a small array many times, so that starting it costs little. The counts are odd,
/// because the sum wraps around, and an even one would lose a word's highest bit.
ReadPlan read_plan_of(const bench::Case& wanted) {
  constexpr Index kibi = 1024;
  const Index words = std::max<Index>(wanted.elements() / word_bytes, 1);
  const auto times = [](Index total_bytes, Index each_words, Index most) {
    return std::min(total_bytes / word_bytes / each_words, most) | 1;
  };
  if (!wanted.device) return {words, words, times(kibi * kibi * kibi, words, 4095), 1};
  // Up to this size, each block reads all words. Small pieces keep the blocks that run at once
  // within 34 MiB of each other on an H100, so that none profits from another's loads.
  const bool is_small = words * word_bytes <= 128 * kibi;
  const Index repeats = is_small ? times(512 * kibi, words, 255) : 1;
  return {words, is_small ? words : 32 * kibi / word_bytes, repeats,
          times(16 * kibi * kibi * kibi, words * repeats, 32'767)};
}

class Read final : public ArrayWorkload {
 public:
  explicit Read(const MachineCase& asked)
      : ArrayWorkload(asked.target, asked.wanted, asked.seed), loops_(asked.loops) {}

  bench::Run bind(const std::string& /*impl*/) override {
    return
        [this] { loops_->read(words_.data<std::uint32_t>(), plan_, sums_.data<std::uint32_t>()); };
  }

  bench::Outcome check(const std::string& /*impl*/, const bench::Run& run) override {
    reset();
    run();
    std::atomic<std::uint32_t> once = 0;
    for_each_piece(plan_.words, [&](Index first, Index length) {
      std::uint32_t sum = 0;
      for (Index i = first; i < first + length; ++i)
        sum += static_cast<std::uint32_t>(words_.input().plain(i));
      once += sum;
    });
    const std::uint32_t expected = once * static_cast<std::uint32_t>(plan_.passes());
    std::uint32_t actual = 0;
    for (const double sum : sums_.read_all()) actual += static_cast<std::uint32_t>(sum);
    bench::Outcome outcome{.checked = plan_.words};
    if (actual != expected)
      outcome.mismatch = {
          "the sum", {}, static_cast<double>(expected), static_cast<double>(actual)};
    outcome.require(verify_untouched());
    return outcome;
  }

 private:
  std::shared_ptr<MachineLoops> loops_;
  ReadPlan plan_ = read_plan_of(wanted());
  Array& words_ = add_array("the words", Role::input, {ElementType::u32, {plan_.words}});
  Array& sums_ =
      add_array("the sums", Role::scalar, {ElementType::u32, {loops_->sum_count(plan_)}});
};

bench::Traffic read_traffic(const bench::Case& wanted) {
  const ReadPlan plan = read_plan_of(wanted);
  const Index bytes = plan.words * word_bytes;
  const Index sums = plan.pieces() * plan.rounds * word_bytes;
  return {.bytes = bench::checked_product(bytes, plan.passes()),
          .items = plan.words * plan.passes(),
          .footprint_bytes = bench::checked_sum(bytes, sums + 4 * Array::guard_bytes),
          .touched_bytes = bytes};
}

}  // namespace

MachineKernel read_kernel() {
  return {{.name = "read",
           .summary = "read bandwidth, from the first cache to the memory; the size is in bytes",
           .impls = {{"tuned"}},
           .ranks = {1},
           .traffic = read_traffic,
           .obstacle = needs_bytes(word_bytes),
           .probe = bench::Probe::bandwidth},
          make_workload<Read>};
}

MachineKernel numa_kernel() {
  MachineKernel kernel = read_kernel();
  bench::KernelSpec& spec = kernel.spec;
  spec.name = "numa";
  spec.summary = "read, by the cores of one NUMA node from the memory of another";
  spec.impls = {{.name = "tuned", .backends = {"serial", "openmp"}, .may_be_absent = true}};
  const auto node = [](const std::string& name, const std::string& summary) {
    return bench::Parameter{name, summary + "; each node by default", {"0"}, {"0"}, 1023, 0};
  };
  spec.params = {node(bench::cpu_node_param, "the node whose cores read"),
                 node(bench::memory_node_param, "the node that holds the array")};
  spec.traffic = [](const bench::Case& wanted) {
    bench::Traffic traffic = read_traffic(wanted);
    traffic.needs_own_process = true;  // its memory stays bound
    return traffic;
  };
  spec.probe = bench::Probe::numa;
  return kernel;
}

}  // namespace portbench::kernels
