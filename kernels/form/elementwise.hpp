#pragma once

#include <array>
#include <utility>

#include "portbench/kernels/baselines/vendor.hpp"
#include "portbench/kernels/checks/reference.hpp"
#include "portbench/kernels/form/declared_workload.hpp"
#include "portbench/kernels/form/kernel.hpp"
#include "portbench/kernels/form/view_axes.hpp"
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

/// A run of that loop over all of the output's indices.
template <bool InPlace, class Exec, class Op, class Output, class Input, std::size_t Count>
bench::Run indexed_update_run(const Exec& exec, const Op& op, const Output& output,
                              const std::array<Input, Count>& inputs) {
  return make_run(
      [&exec, body = IndexedUpdate<Op, InPlace, Output, Input, Count>{op, output, inputs}] {
        parallel_for(exec, indices_of(body.output), body);
      });
}

/// Declares a kernel that sets each element from the same element of its operands, in every layout,
/// rank and trait. `Op` gives what is particular to it; stream/triad.hpp is a short example.
template <class Op>
struct Elementwise {
  static constexpr bool integers = Op::kernel.integers;
  static bench::KernelSpec spec() { return array_spec(Op::kernel); }

  static constexpr std::size_t inputs = Op::kernel.inputs;
  static constexpr bool in_place = Op::kernel.passes > Op::kernel.inputs + 1;

  /// The arrays and the check, which are the same for all back ends and types.
  class Data : public DeclaredWorkload {
   public:
    PORTBENCH_SET_UP Data(Target& target, const bench::Case& wanted, std::uint64_t seed)
        : DeclaredWorkload(target, wanted, seed),
          output_(declare_array(0, in_place ? Use::in_place : Use::output)) {
      std::array<Pattern, inputs + in_place> patterns;
      for (std::size_t k = 0; k != inputs; ++k) {
        inputs_[k] = &declare_array(k + 1, Use::input);
        patterns[k] = inputs_[k]->input();
      }
      if constexpr (in_place) patterns[inputs] = output_.input();
      declaration().add_reference(
          declaration().arrays.front(), {.roundings = Op::roundings},
          reference_from([](auto... values) { return Op::reference(values...); }, patterns));
    }

   protected:
    Array& output_;
    std::array<Array*, inputs> inputs_{};

   private:
    using Use = CaseDeclaration::Use;

    PORTBENCH_SET_UP Array& declare_array(std::size_t k, Use use) {
      return *declaration().add_array(Op::names[k], use, form().type, wanted().extents).array;
    }
  };

  template <class Exec, class T>
  class On final : public Data {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : Data(target, wanted, seed) {
      KernelStateOn<Exec> state(this->declaration());
      implement(state, std::make_index_sequence<inputs>{});
    }

   private:
    template <std::size_t... K>
    PORTBENCH_SET_UP void implement(KernelStateOn<Exec>& state,
                                    std::index_sequence<K...> /*operands*/) {
      using Output = KernelStateOn<Exec>::template ViewOf<T>;
      using Input = KernelStateOn<Exec>::template ViewOf<const T>;
      constexpr ViewForms forms = Op::kernel.forms();
      const auto out = this->output_.template view<Output>();
      const std::array<Input, inputs> in{this->inputs_[K]->template view<Input>()...};

      implement_on_views<T, ViewForms{forms.has_inputs, forms.has_outputs}>(
          state, "tuned", [=]<class Types>(Types, const Exec& exec) {
            return tuned_run(exec, Types::of(out), Types::of(in[K])...);
          });
      implement_indexed<T, forms>(state, [=]<class Types>(Types, const Exec& exec) {
        return indexed_update_run<in_place>(
            exec, Op{}, Types::of(out),
            std::array<typename Types::Input, inputs>{Types::of(in[K])...});
      });

      const Rows rows = this->output_.geometry().rows();
      const std::array<const T*, inputs> from{in[K].data()...};
      state.implement("raw", [=, to = out.data()](const Exec& exec) {
        raw_update<in_place>(exec, rows, Op{}, to, from);
      });
      if constexpr (Op::kernel.vendors != Vendors::none) {
        for (const char* impl : {"cublas", "cub", "cblas"}) {
          state.set_up(impl, [=, to = out.data(), &wanted = state.wanted()](const Exec& exec) {
            const auto vendor = open_vendor<T>(exec, impl, rows);
            if (wanted.layout == "mixed") vendor->transpose_x(wanted.extents[0], wanted.extents[1]);
            return [=] { Op::vendor(*vendor, to, from[K]...); };
          });
        }
      }
    }

    template <class... Views>
    static bench::Run tuned_run(const Exec& exec, const Views&... views) {
      return make_run([&exec, views...] { Op::tuned(exec, views...); });
    }
  };
};

}  // namespace portbench::kernels
