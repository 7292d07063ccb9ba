#pragma once

#include "portbench/kernels/checks/sum_check.hpp"
#include "portbench/kernels/form/elementwise.hpp"
#include "portbench/portable/blas.hpp"
#include "portbench/portable/reproducible.hpp"

namespace portbench::kernels {

/// The term of the reduction that an application would write. With `Self`, x is read once.
template <bool Self, class X, class Y>
struct IndexedProduct {
  X x;
  Y y;

  template <class... I>
  PORTBENCH_FUNCTION double operator()(I... indices) const {
    using T = X::value_type;
    const double left = T{x(indices...)};
    return left * (Self ? left : T{y(indices...)});
  }
};

/// for (i) sum += x[i] * y[i];   with one array, y is x.
///
/// Every implementation leaves its sum in the back end's memory, and none waits for it.
template <int Arrays>
struct Dot {
  static constexpr bool integers = false;
  static constexpr bool self = Arrays == 1;

  static constexpr ArrayKernel kernel{.name = self ? "dot_self" : "dot",
                                      .family = "blas",
                                      .summary = self ? "the sum of x x" : "the sum of x y",
                                      .inputs = Arrays,
                                      .outputs = 0,
                                      .passes = Arrays,
                                      .flops = 2,
                                      .headline = self ? 8 : 7,
                                      .mixes_layouts = !self};
  static bench::KernelSpec spec() {
    bench::KernelSpec spec = array_spec(kernel);
    spec.impls.push_back({"reproducible"});
    return spec;
  }

  template <class Exec, class T>
  class On final : public ArrayWorkload {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : ArrayWorkload(target, wanted, seed), exec_(target.exec()) {}

    bench::Run bind(const std::string& impl) override {
      const Rows rows = x_.geometry().rows();
      std::array<const T*, Arrays> in{x_.data<T>()};
      in.back() = y_.data<T>();
      if (impl == "raw") return [this, rows, in] { raw_dot(exec_, rows, in, sum_.data<double>()); };
      if (impl == "reproducible") {
        using Input = View<const T, dynamic_rank, Space, Traits::unmanaged>;
        return [this, x = x_.view<Input>(), y = y_.view<Input>(),
                sum = sum_.view<View<double, 0, Space>>()] {
          reproducible_dot_into(exec_, sum, x, y);
        };
      }
      if (is_vendor(impl)) {
        return [vendor = open_vendor<T>(exec_, impl, rows), in,
                sum = sum_of(impl).template data<T>()] { vendor->dot(in.front(), in.back(), sum); };
      }
      return with_view_types<T, Space, kernel.forms()>(
          wanted(), impl, [&](auto types) { return bind_views(impl, types); });
    }

    bench::Outcome check(const std::string& impl, const bench::Run& run) override {
      reset_scalars();
      Array& sum = sum_of(impl);
      const SumCheck passes{x_, y_, sum.type(),
                            [&] {
                              sum.fill(Pattern::constant(0.5));  // no right answer
                              run();
                              return sum.get(0);
                            },
                            impl == "reproducible"};
      const bench::Outcome exact = passes.exact_pass();
      bench::Outcome outcome = passes.rounded_pass();
      outcome.require(exact);
      outcome.require(verify_untouched());
      return outcome;
    }

   private:
    using Space = Exec::memory_space;

    Array& sum_of(const std::string& impl) {
      return sum_precision(impl, x_.type()) == ElementType::f32 ? float_sum_ : sum_;
    }

    template <class Types>
    PORTBENCH_SET_UP bench::Run bind_views(const std::string& impl, Types /*types*/) {
      using Input = Types::Input;
      const IndexedProduct<self, Input, Input> term{x_.view<Input>(), y_.view<Input>()};
      const auto sum = sum_.view<View<double, 0, Space>>();
      if constexpr (Types::rank == dynamic_rank && self) {
        if (impl == "tuned") return make_run([this, term, sum] { dot_into(exec_, sum, term.x); });
      } else if constexpr (Types::rank == dynamic_rank) {
        if (impl == "tuned")
          return make_run([this, term, sum] { dot_into(exec_, sum, term.x, term.y); });
      }
      return make_run([this, term, sum] {
        parallel_reduce(exec_, indices_of(term.x), term, Sum<double>{}, sum);
      });
    }

    const Exec& exec_;
    Array& x_ = add_array("x", Role::input);
    Array& y_ = self ? x_ : add_array("y", Role::input);
    Array& sum_ = add_scalar("the sum", ElementType::f64);
    Array& float_sum_ = add_scalar("the float sum", ElementType::f32);
  };
};

}  // namespace portbench::kernels
