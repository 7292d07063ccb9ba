// for (i) repeat (steps) x[i] = x[i] * x[i] + c;

#include <array>
#include <cmath>

#include "portbench/kernels/arrays/array_workload.hpp"
#include "portbench/kernels/machine/machine_kernel.hpp"

namespace portbench::kernels {
namespace {

/// The inputs take only this many values, so the reference follows each once for all elements.
constexpr unsigned orbit_bits = 6;
constexpr double first_start = 0.25;
constexpr double start_spacing = 1.0 / (1U << orbit_bits);
using Orbits = std::array<double, 1U << orbit_bits>;

template <class T>
PORTBENCH_CLONES Orbits follow_orbits(Index steps, bool is_fused) {
  constexpr auto constant = static_cast<T>(quadratic_constant);
  std::array<T, 1U << orbit_bits> x;
  for (std::size_t k = 0; k < x.size(); ++k)
    x[k] = static_cast<T>(first_start + static_cast<double>(k) * start_spacing);
  for (Index step = 0; step < steps && is_fused; ++step) {
    for (T& value : x) value = std::fma(value, value, constant);
  }
  for (Index step = 0; step < steps && !is_fused; ++step) {
    for (T& value : x) {
      const volatile T square = value * value;
      value = square + constant;
    }
  }
  Orbits ends;
  std::ranges::copy(x, ends.begin());
  return ends;
}

/// A step is 2 flops, and an element is read and written once.
Index steps_of(const bench::Case& wanted) {
  return std::llround(std::stod(wanted.params.at("intensity")) * bench::element_bytes(wanted.type));
}

class Fma final : public ArrayWorkload {
 public:
  explicit Fma(const MachineCase& asked)
      : ArrayWorkload(asked.target, asked.wanted, asked.seed), loops_(asked.loops) {
    x_.set_input({x_.key(), first_start, start_spacing, orbit_bits});
  }

  void reset() override {
    ArrayWorkload::reset();
    runs_ = 0;
  }

  bench::Run bind(const std::string& /*impl*/) override {
    return [this] {
      loops_->iterate(x_.type(), x_.data<std::byte>(), x_.geometry().elements(), steps_);
      ++runs_;
    };
  }

  /// Each run goes on from the one before, so the elements also tell whether all timed runs were
  /// right.
  bench::Outcome check(const std::string& /*impl*/, const bench::Run& run) override {
    bench::Outcome earlier = runs_ > 0 ? verify_after(runs_) : bench::Outcome{};
    if (earlier.mismatch) {
      earlier.mismatch->what += ", after " + std::to_string(runs_) + " runs,";
      return earlier;
    }
    reset();
    run();
    return verify_after(1);
  }

  bench::Run spoil(const bench::Run& run, bench::Fault::Kind fault) override {
    if (fault != bench::Fault::Kind::transient) return ArrayWorkload::spoil(run, fault);
    return [this, run] {
      run();
      if (x_.geometry().elements() == 0) return;
      const auto victim = static_cast<Index>(x_.key() % x_.geometry().elements());
      int exponent = 0;
      const double fraction = std::frexp(x_.get(victim), &exponent);
      const double first_bit = std::copysign(0.25, fraction);
      x_.set(victim,
             std::ldexp(std::abs(fraction) < 0.75 ? fraction + first_bit : fraction - first_bit,
                        exponent));
    };
  }

 private:
  bench::Outcome verify_after(Index runs) const {
    const Orbits ends = x_.type() == ElementType::f32
                            ? follow_orbits<float>(runs * steps_, loops_->fuses())
                            : follow_orbits<double>(runs * steps_, loops_->fuses());
    return x_.verify(
        [&](std::span<const Index> indices, std::span<double> expected) {
          x_.input().evaluate(indices, expected.data());
          for (double& value : expected)
            value = ends[static_cast<std::size_t>((value - first_start) / start_spacing)];
        },
        0);
  }

  std::shared_ptr<MachineLoops> loops_;
  Array& x_ = add_array("x", Role::updated, {element_type(wanted().type), wanted().extents});
  Index steps_ = steps_of(wanted());
  Index runs_ = 0;
};

}  // namespace

MachineKernel fma_kernel() {
  return {{.name = "fma",
           .summary = "peak arithmetic: multiply-adds on each element",
           .impls = {{"tuned"}},
           .types = {"f32", "f64"},
           .ranks = {1},
           // A run then takes 10 to 50 ms on a large GPU or on one core.
           .most_auto_elements =
               [](const bench::Case& wanted) {
                 return (Index{1} << (wanted.device ? 38U : 30U)) / steps_of(wanted);
               },
           .params = {{.name = "intensity",
                       .summary = "the flops for each byte that is moved",
                       .defaults = {"1024"},
                       .choices = {"0.25", "0.5", "1", "11"},
                       .highest = 1 << 16}},
           .own_faults = {bench::Fault::Kind::transient},
           .traffic =
               [](const bench::Case& wanted) {
                 using bench::checked_product;
                 const Index count = wanted.elements();
                 const Index bytes = checked_product(count, bench::element_bytes(wanted.type));
                 return bench::Traffic{
                     .bytes = checked_product(bytes, 2),
                     .items = count,
                     .footprint_bytes = bench::checked_sum(bytes, 2 * Array::guard_bytes),
                     .touched_bytes = bytes,
                     .flops = checked_product(count, 2 * steps_of(wanted))};
               },
           .merit = bench::Merit::flops_per_second,
           .probe = bench::Probe::arithmetic},
          make_workload<Fma>};
}

}  // namespace portbench::kernels
