#pragma once

#include "portbench/kernels/blas/chain_step.hpp"
#include "portbench/kernels/blas/dot.hpp"

namespace portbench::kernels {

/// alpha = f(dot(x, y));  y = alpha * x + beta * y;   and the host sees neither number.
struct Chain {
  static constexpr bool integers = false;

  static constexpr ArrayKernel kernel{
      .name = "chain",
      .family = "blas",
      .summary = "a solver step: a dot that feeds an axpby on the device",
      .inputs = 1,
      .outputs = 1,
      .passes = 5,
      .flops = 5,
      .headline = 9,
      .mixes_layouts = true};
  static bench::KernelSpec spec() { return array_spec(kernel); }

  template <class Exec, class T>
  class On final : public ArrayWorkload {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : ArrayWorkload(target, wanted, seed), exec_(target.exec()) {}

    void reset() override {
      ArrayWorkload::reset();
      beta_.fill(Pattern::constant(chain_beta));
    }

    bench::Run bind(const std::string& impl) override {
      if (is_blas(impl)) return bind_vendor<T>(impl);
      if (is_vendor(impl)) return bind_vendor<double>(impl);
      if (impl != "raw") {
        return with_view_types<T, Space, kernel.forms()>(
            wanted(), impl, [&](auto types) { return bind_views(impl, types); });
      }
      return [this, rows = x_.geometry().rows(), x = x_.data<const T>(), y = y_.data<T>()] {
        raw_dot(exec_, rows, std::array<const T*, 2>{x, y}, sum_.data<double>());
        raw_once(exec_, coefficient_step<double>());
        raw_update<true>(exec_, rows, ChainUpdate<T>{alpha_.data<T>()}, y, std::array{x});
      };
    }

    /// The dot is checked as any other; then alpha against that dot, and y against that alpha.
    bench::Outcome check(const std::string& impl, const bench::Run& run) override {
      reset_scalars();
      beta_.fill(Pattern::constant(chain_beta));
      const SumCheck passes{x_, y_, sum_precision(impl, x_.type()), [&] {
                              dot_.fill(Pattern::constant(0.5));
                              alpha_.fill_poison();
                              run();
                              return dot_.get(0);
                            }};
      const bench::Outcome exact = passes.exact_pass();
      const bench::Outcome rounded = passes.rounded_pass();
      const double alpha = static_cast<T>(chain_alpha(finalise().elements, dot_.get(0)));
      const auto step = [alpha](double x, double y) { return alpha * x + chain_beta * y; };
      bench::Outcome outcome =
          y_.verify(reference_from(step, std::array{x_.pattern(), y_.pattern()}),
                    rounding_tolerance(y_.type(), 2));
      for (const auto& other : {rounded, exact, verify_untouched()}) outcome.require(other);
      return outcome;
    }

   private:
    using Space = Exec::memory_space;

    ChainFinalise finalise() const {
      return {static_cast<double>(x_.geometry().elements()), dot_.data<double>()};
    }

    template <class Sum>
    ChainCoefficient<Sum, T> coefficient_step() const {
      return {finalise(), sum_.data<Sum>(), alpha_.data<T>()};
    }

    template <class Sum>
    bench::Run bind_vendor(const std::string& impl) {
      return [this, vendor = open_vendor<T>(exec_, impl, x_.geometry().rows())] {
        vendor->dot(x_.data<T>(), y_.data<T>(), sum_.data<Sum>());
        raw_once(exec_, coefficient_step<Sum>());
        vendor->axpby(alpha_.data<T>(), x_.data<T>(), beta_.data<T>(), y_.data<T>());
      };
    }

    template <class Types>
    PORTBENCH_SET_UP bench::Run bind_views(const std::string& impl, Types /*types*/) {
      using Input = Types::Input;
      using Output = Types::Output;
      const IndexedProduct<false, Input, Output> term{x_.view<Input>(), y_.view<Output>()};
      const auto alpha = alpha_.view<View<T, 0, Space>>();
      if constexpr (Types::rank == dynamic_rank) {
        if (impl == "tuned") {
          return make_run([this, term, alpha] {
            dot_into(exec_, alpha, term.x, term.y, finalise());
            axpby(exec_, alpha, term.x, float{chain_beta}, term.y);
          });
        }
      }
      const IndexedUpdate<ChainUpdate<T>, true, Output, Input, 1> update{
          {alpha.data()}, term.y, {term.x}};
      return make_run([this, term, alpha, update] {
        parallel_reduce(exec_, indices_of(term.x), term, Sum<double>{}, alpha, finalise());
        parallel_for(exec_, indices_of(term.y), update);
      });
    }

    const Exec& exec_;
    Array& x_ = add_array("x", Role::input);
    Array& y_ = add_array("y", Role::updated);
    Array& sum_ = add_scalar("the baselines' sum", ElementType::f64);
    Array& dot_ = add_scalar("the dot", ElementType::f64);
    Array& alpha_ = add_scalar("alpha", x_.type());
    Array& beta_ = add_scalar("beta", x_.type());
  };
};

}  // namespace portbench::kernels
