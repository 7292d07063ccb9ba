#pragma once

#include "portbench/kernels/view/indirect.hpp"

namespace portbench::kernels {

/// for (i) y[i] = table[index[i]];
struct Gather {
  static constexpr bool integers = false;
  static constexpr ArrayKernel kernel{.name = "gather",
                                      .family = "view",
                                      .summary = "y[i] = table[index[i]]",
                                      .inputs = 2,
                                      .outputs = 1,
                                      .passes = 3,
                                      .vendors = Vendors::none,
                                      .has_tuned = false,
                                      .static_ranks = {1, 1}};
  static bench::KernelSpec spec() { return indirect_spec(kernel, 1); }

  template <class Output, class Table, class Indices>
  struct Body {
    Output y;
    Table table;
    Indices index;
    PORTBENCH_FUNCTION void operator()(Index i) const { y(i) = table(index(i)); }
  };

  template <class T>
  struct RawBody {
    T* y;
    const T* table;
    const std::int32_t* index;
    Index step;
    PORTBENCH_FUNCTION void operator()(Index i) const {
      y[i * step] = table[index[i * step] * step];
    }
  };

  template <class Exec, class T>
  class On final : public ArrayWorkload {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : ArrayWorkload(target, wanted, seed), exec_(target.exec()) {
      index_.set_input(index_pattern(wanted, index_.key()));
    }

    bench::Run bind(const std::string& impl) override {
      const Index count = wanted().elements();
      if (impl == "raw") {
        const RawBody<T> body{y_.data<T>(), table_.data<T>(), index_.data<std::int32_t>(),
                              step_of(wanted())};
        return [this, count, body] { raw_for(exec_, count, body); };
      }
      return with_view_types<T, typename Exec::memory_space, kernel.forms()>(
          wanted(), impl, [&]<class Types>(Types) {
            using Indices = Types::template InputOf<std::int32_t>;
            const Body<typename Types::Output, typename Types::Input, Indices> body{
                y_.view<typename Types::Output>(), table_.view<typename Types::Input>(),
                index_.view<Indices>()};
            return make_run([this, count, body] { parallel_for(exec_, count, body); });
          });
    }

    bench::Outcome check(const std::string& /*impl*/, const bench::Run& run) override {
      return check_exact(run, y_, reference_by_index([this](Index i) {
                           return table_.input()(static_cast<Index>(index_.input()(i)));
                         }));
    }

   private:
    const Exec& exec_;
    Array& y_ = add_array("y", Role::output);
    Array& table_ = add_array("the table", Role::input);
    Array& index_ =
        add_array("the indices", Role::input, {ElementType::i32, form().extents, form().layout});
  };
};

}  // namespace portbench::kernels
