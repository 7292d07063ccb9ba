// C = A B, by the vendor's library.

#include <omp.h>

#include <cmath>

#include "portbench/kernels/arrays/array_workload.hpp"
#include "portbench/kernels/machine/machine_kernel.hpp"
#include "portbench/kernels/machine/product_check.hpp"

namespace portbench::kernels {
namespace {

/// Sums of this many products of numbers up to 15 are exact in a float.
constexpr Index longest_side = 1 << 16;

/// At rank 1 the matrices are the largest squares within the size. At rank 2 the extents are C's.
Gemm form_of(const bench::Case& wanted) {
  using Math = Gemm::Math;
  const std::string& math = wanted.params.at("math");
  const Math full = wanted.type == "f64" ? Math::f64 : Math::f32;
  const auto side = static_cast<Index>(std::sqrt(static_cast<double>(wanted.elements())));
  const Index rows = wanted.rank == 2 ? wanted.extents[0] : side;
  const Index columns = wanted.rank == 2 ? wanted.extents[1] : side;
  return {math == "full" ? full : (math == "tf32" ? Math::tf32 : Math::bf16), rows, columns,
          std::min(rows, columns)};
}

bench::Traffic gemm_traffic(const bench::Case& wanted) {
  using bench::checked_product;
  const Gemm gemm = form_of(wanted);
  const Index width = bench::element_bytes(wanted.type);
  const Index factors = checked_product(gemm.depth, bench::checked_sum(gemm.rows, gemm.columns));
  const Index product = checked_product(gemm.rows, gemm.columns);
  const Index narrowed = gemm.math == Gemm::Math::bf16 ? checked_product(factors, 2) : 0;
  const Index arrays = checked_product(bench::checked_sum(factors, product), width);
  const Index bytes = narrowed > 0 ? narrowed + product * width : arrays;
  return {.bytes = bytes,
          .items = product,
          .footprint_bytes = bench::checked_sum(arrays, narrowed + 10 * Array::guard_bytes),
          .touched_bytes = bytes,
          .array_bytes = product * width,
          .flops = checked_product(2 * std::min(gemm.depth, longest_side), product)};
}

std::string gemm_obstacle(const bench::Case& wanted) {
  const Gemm gemm = form_of(wanted);
  const std::string& math = wanted.params.at("math");
  if (math != "full" && !wanted.device) return "math=" + math + " needs a GPU's tensor cores";
  if (math != "full" && wanted.type != "f32") return "math=" + math + " needs --type f32";
  return std::max(gemm.rows, gemm.columns) > longest_side ? "gemm takes sides of up to 65536" : "";
}

/// One core needs a third of a second for sides of 2048, and many cores need larger shares.
Index gemm_auto_elements(const bench::Case& wanted) {
  const int cores = wanted.backend == "serial" ? 1 : wanted.threads.value_or(omp_get_num_procs());
  const Index side = wanted.device || cores >= 64 ? 8192 : (cores >= 8 ? 4096 : 2048);
  return side * side;
}

class MatrixProduct final : public ArrayWorkload {
 public:
  explicit MatrixProduct(const MachineCase& asked)
      : ArrayWorkload(asked.target, asked.wanted, asked.seed),
        memory_(asked.target),
        loops_(asked.loops) {
    gemm_.a = operand_for(a_);
    gemm_.b = operand_for(b_);
    gemm_.c = c_.data<std::byte>();
  }

  /// From -1 to 1, with all the bits that the multiplier takes. Simpler values draw less power,
  /// and would flatter a GPU that power limits.
  void reset() override {
    constexpr std::array<unsigned, 4> bits{52, 23, 11, 8};  // in the order of Gemm::Math
    const unsigned kept = bits[static_cast<std::size_t>(gemm_.math)];
    fill([&](std::uint64_t key) {
      return Pattern{key, -1, std::ldexp(2.0, -static_cast<int>(kept)), kept};
    });
  }

  bench::Run bind(const std::string& /*impl*/) override { return loops_->bind_gemm(gemm_); }

  /// Whole numbers show any wrong element, and the timed inputs show lost precision.
  bench::Outcome check(const std::string& /*impl*/, const bench::Run& run) override {
    fill([](std::uint64_t key) { return Pattern::odd_integers(4, key); });
    run();
    bench::Outcome outcome = check_product(memory_, a_, b_, c_, true);
    if (outcome.mismatch) return outcome;
    reset();
    run();
    outcome = check_product(memory_, a_, b_, c_, false);
    outcome.require(verify_untouched());
    return outcome;
  }

 private:
  const void* operand_for(const Array& array) {
    if (gemm_.math != Gemm::Math::bf16) return array.data<std::byte>();
    const Array& narrow = add_array(array.name() + " in bf16", Role::scalar,
                                    {ElementType::u8, {2 * array.geometry().elements()}});
    narrowed_.emplace_back(narrow.data<std::uint16_t>(), &array);
    return narrow.data<std::byte>();
  }

  void fill(const std::function<Pattern(std::uint64_t key)>& pattern) {
    a_.set_input(pattern(a_.key()));
    b_.set_input(pattern(b_.key()));
    ArrayWorkload::reset();
    for (const auto& [to, from] : narrowed_)
      loops_->narrow(to, from->data<float>(), from->geometry().elements());
  }

  Target& memory_;
  std::shared_ptr<MachineLoops> loops_;
  Gemm gemm_ = form_of(wanted());
  ElementType type_ = element_type(wanted().type);
  Array& c_ = add_array("C", Role::output, {type_, {gemm_.rows, gemm_.columns}});
  Array& a_ = add_array("A", Role::input, {type_, {gemm_.rows, gemm_.depth}});
  Array& b_ = add_array("B", Role::input, {type_, {gemm_.depth, gemm_.columns}});
  std::vector<std::pair<std::uint16_t*, const Array*>> narrowed_;
};

}  // namespace

MachineKernel gemm_kernel() {
  return {
      {.name = "gemm",
       .summary = "the vendor's matrix product",
       .impls = {{"cublas", {"cuda"}, bench::ImplRole::baseline, true},
                 {"cblas", {"serial", "openmp"}, bench::ImplRole::baseline, true}},
       .types = {"f32", "f64"},
       .ranks = {1, 2},
       .auto_elements = Index{8192} * 8192,
       .most_auto_elements = gemm_auto_elements,
       .params = {{.name = "math",
                   .summary = "the type's own precision, or for f32 a lower one on tensor cores",
                   .defaults = {"full"},
                   .choices = {"full", "tf32", "bf16"}}},
       .traffic = gemm_traffic,
       .obstacle = gemm_obstacle,
       .merit = bench::Merit::flops_per_second,
       .probe = bench::Probe::matrix},
      make_workload<MatrixProduct>};
}

}  // namespace portbench::kernels
