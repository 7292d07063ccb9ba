#pragma once

#include <array>
#include <utility>

#include "portbench/kernels/baselines/vendor.hpp"
#include "portbench/kernels/support/array_workload.hpp"
#include "portbench/kernels/support/kernel.hpp"
#include "portbench/kernels/support/reference.hpp"
#include "portbench/kernels/support/view_axes.hpp"
#include "portbench/portable/transform.hpp"

namespace portbench::kernels {

/// The body of the loop that an application would write. An update in place also gets the output's
/// old value, last.
template <class Op, bool InPlace, class Output, class Input, std::size_t Count>
struct IndexedUpdate {
  Op op;
  Output output;
  std::array<Input, Count> inputs;

  template <class... I>
  PORTBENCH_FUNCTION void operator()(I... indices) const {
    std::array<typename Output::value_type, Count + InPlace> values;
    PORTBENCH_UNROLL
    for (std::size_t k = 0; k != Count; ++k) values[k] = inputs[k](indices...);
    if constexpr (InPlace) values[Count] = output(indices...);
    output(indices...) = detail::call_with<Count + InPlace>(op, values);
  }
};

/// Every implementation and the check of a kernel that sets each element from the same element of
/// its operands. `Op` gives what is particular to it; stream/triad.hpp is a short example.
template <class Op>
struct Elementwise {
  static constexpr bool integers = Op::kernel.integers;
  static bench::KernelSpec spec() { return array_spec(Op::kernel); }

  static constexpr std::size_t inputs = Op::kernel.inputs;
  static constexpr bool in_place = Op::kernel.passes > Op::kernel.inputs + 1;

  /// The data and the check, which are the same for all back ends and types.
  class Data : public ArrayWorkload {
   public:
    Data(Target& target, const bench::Case& wanted, std::uint64_t seed)
        : ArrayWorkload(target, wanted, seed),
          output_(add_array(Op::names[0], in_place ? Role::updated : Role::output)) {
      for (std::size_t k = 0; k != inputs; ++k)
        inputs_[k] = &add_array(Op::names[k + 1], Role::input);
    }

    bench::Outcome check(const std::string& /*impl*/, const bench::Run& run) override {
      reset();
      run();
      std::array<Pattern, inputs + in_place> patterns;
      for (std::size_t k = 0; k != inputs; ++k) patterns[k] = inputs_[k]->pattern();
      if constexpr (in_place) patterns[inputs] = output_.pattern();
      const Reference reference =
          reference_from([](auto... values) { return Op::reference(values...); }, patterns);
      auto outcome = output_.verify(reference, rounding_tolerance(output_.type(), Op::roundings));
      outcome.require(verify_untouched());
      return outcome;
    }

   protected:
    Array& output_;
    std::array<Array*, inputs> inputs_{};
  };

  template <class Exec, class T>
  class On final : public Data {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : Data(target, wanted, seed), exec_(target.exec()) {}

    bench::Run bind(const std::string& impl) override {
      return bind(impl, std::make_index_sequence<inputs>{});
    }

   private:
    template <std::size_t... K>
    bench::Run bind(const std::string& impl, std::index_sequence<K...> operands) {
      T* const output = this->output_.template data<T>();
      const std::array<const T*, inputs> from{this->inputs_[K]->template data<T>()...};
      const Rows rows = this->output_.geometry().rows();
      if (impl == "raw") {
        return
            [this, rows, output, from] { raw_update<in_place>(exec_, rows, Op{}, output, from); };
      }
      if constexpr (Op::kernel.vendors != Vendors::none) {
        if (is_vendor(impl)) {
          return [=, vendor = open_vendor<T>(exec_, impl, rows)] {
            Op::vendor(*vendor, output, from[K]...);
          };
        }
      }
      return with_view_types<T, typename Exec::memory_space, Op::kernel.forms()>(
          this->wanted(), impl, [&](auto types) { return bind_views(impl, types, operands); });
    }

    template <class Types, std::size_t... K>
    PORTBENCH_SET_UP bench::Run bind_views(const std::string& impl, Types /*types*/,
                                           std::index_sequence<K...> /*operands*/) {
      using Input = Types::Input;
      using Output = Types::Output;
      const IndexedUpdate<Op, in_place, Output, Input, inputs> body{
          {}, this->output_.template view<Output>(), {this->inputs_[K]->template view<Input>()...}};
      if constexpr (Types::rank == dynamic_rank) {
        if (impl == "tuned")
          return make_run([this, body] { Op::tuned(exec_, body.output, body.inputs[K]...); });
      }
      return make_run([this, body] { parallel_for(exec_, indices_of(body.output), body); });
    }

    const Exec& exec_;
  };
};

}  // namespace portbench::kernels
