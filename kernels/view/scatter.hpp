#pragma once

#include "portbench/kernels/view/indirect.hpp"

namespace portbench::kernels {

/// for (i) table[index[i]] += x[i];
///
/// x holds small integers, so the sums are exact in any order, and one lost update shows.
struct Scatter {
  static constexpr bool integers = true;
  static constexpr ArrayKernel kernel{.name = "scatter",
                                      .family = "view",
                                      .summary = "table[index[i]] += x[i]",
                                      .inputs = 2,
                                      .outputs = 1,
                                      .passes = 4,
                                      .vendors = Vendors::none,
                                      .has_tuned = false,
                                      .static_ranks = {1, 1}};

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = indirect_spec(kernel, 2);
    spec.types = {"f32", "f64", "i32"};
    add_obstacle(spec, [](const bench::Case& wanted) -> std::string {
      if (wanted.special_values) return "scatter adds small integers only";
      const bool races = contention_of(wanted) > 1 && wanted.backend != "serial" &&
                         !has(traits_of(wanted), Traits::atomic);
      return races ? "with contention, threads would lose updates; add --traits atomic" : "";
    });
    return spec;
  }

  template <class Table, class Input, class Indices>
  struct Body {
    Table table;
    Input x;
    Indices index;
    PORTBENCH_FUNCTION void operator()(Index i) const { table(index(i)) += x(i); }
  };

  template <class T, bool Atomic>
  struct RawBody {
    T* table;
    const T* x;
    const std::int32_t* index;
    Index step;
    PORTBENCH_FUNCTION void operator()(Index i) const {
      if constexpr (Atomic) {
        raw_atomic_add(&table[index[i * step] * step], x[i * step]);
      } else {
        table[index[i * step] * step] += x[i * step];
      }
    }
  };

  template <class Exec, class Element>
    requires(sizeof(Element) >= 4)
  class On final : public ArrayWorkload {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : ArrayWorkload(target, wanted, seed), exec_(target.exec()) {
      index_.set_input(index_pattern(wanted, index_.key()));
      for (Array* array : {&table_, &x_})
        array->set_input({.key = array->key(), .lowest = 1, .step = 1, .bits = 3});
    }

    bench::Run bind(const std::string& impl) override {
      if (impl == "raw")
        return has(traits_of(wanted()), Traits::atomic) ? bind_raw<true>() : bind_raw<false>();
      return with_view_types<T, typename Exec::memory_space, kernel.forms()>(
          wanted(), impl, [&]<class Types>(Types) {
            using Indices = Types::template InputOf<std::int32_t>;
            const Body<typename Types::Output, typename Types::Input, Indices> body{
                table_.view<typename Types::Output>(), x_.view<typename Types::Input>(),
                index_.view<Indices>()};
            return make_run(
                [this, count = wanted().elements(), body] { parallel_for(exec_, count, body); });
          });
    }

    bench::Outcome check(const std::string& /*impl*/, const bench::Run& run) override {
      const Pattern& indices = index_.input();
      return check_exact(run, table_,
                         reference_by_index([&, count = wanted().elements()](Index element) {
                           double sum = table_.input()(element);
                           const Index first = element * indices.sharing;
                           for (Index k = first; k < std::min(first + indices.sharing, count); ++k)
                             sum += x_.input()(indices.order.inverse(k));
                           return sum;
                         }));
    }

   private:
    // Integers add as unsigned, so that endless runs wrap where they would overflow.
    using T = std::conditional_t<std::is_integral_v<Element>, std::uint32_t, Element>;

    template <bool Atomic>
    bench::Run bind_raw() {
      const RawBody<T, Atomic> body{table_.data<T>(), x_.data<T>(), index_.data<std::int32_t>(),
                                    step_of(wanted())};
      return [this, count = wanted().elements(), body] { raw_for(exec_, count, body); };
    }

    const Exec& exec_;
    Array& table_ = add_array("the table", Role::updated);
    Array& x_ = add_array("x", Role::input);
    Array& index_ =
        add_array("the indices", Role::input, {ElementType::i32, form().extents, form().layout});
  };
};

}  // namespace portbench::kernels
