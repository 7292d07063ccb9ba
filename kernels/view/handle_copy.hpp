#pragma once

#include "portbench/kernels/support/elementwise.hpp"

namespace portbench::kernels {

/// for (i) { View copy = x;  y[i] = copy(i); }
///
/// On the CPU every thread changes the one count of x, unless the view is `unmanaged`. Copies in a
/// GPU kernel are never counted.
struct HandleCopy {
  static constexpr bool integers = false;

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = array_spec({.name = "handle_copy",
                                         .family = "view",
                                         .summary = "a copy of a view in every iteration",
                                         .inputs = 1,
                                         .outputs = 1,
                                         .passes = 0,
                                         .vendors = Vendors::none,
                                         .has_tuned = false,
                                         .static_ranks = {1, 0}});
    spec.ranks = {1};
    spec.auto_elements = Index{1} << 18U;
    add_obstacle(spec, [](const bench::Case& wanted) {
      return without(traits_of(wanted), Traits::unmanaged) == Traits::none
                 ? ""
                 : "only unmanaged changes what a copy costs";
    });
    return spec;
  }

  template <class T, class Source>
  struct Body {
    T* y;
    Source x;
    Index step;
    PORTBENCH_FUNCTION void operator()(Index i) const {
      const Source copy = x;  // NOLINT(performance-unnecessary-copy-initialization): it is measured
      if constexpr (AnyView<Source>) {
        y[i * step] = copy(i);
      } else {
        y[i * step] = copy[i * step];
      }
    }
  };

  template <class Exec, class T>
  class On final : public ArrayWorkload {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : ArrayWorkload(target, wanted, seed), exec_(target.exec()) {}

    bench::Run bind(const std::string& impl) override {
      if (impl == "raw")
        return [this, body = body_for(x_.data<const T>())] { raw_for(exec_, count_, body); };
      if (has(traits_of(wanted()), Traits::unmanaged)) return bind_view(counted_.unmanaged());
      return bind_view(counted_);
    }

    /// A lost update of the count would free the array early, or never.
    bench::Outcome check(const std::string& /*impl*/, const bench::Run& run) override {
      const auto before = static_cast<double>(counted_.use_count());
      bench::Outcome outcome = check_copy(run, y_, x_);
      const auto after = static_cast<double>(counted_.use_count());
      if (after != before)
        outcome.require({.mismatch = {{"the use count", std::nullopt, before, after}}});
      return outcome;
    }

   private:
    using Counted = View<const T, dynamic_rank, typename Exec::memory_space>;

    template <class Source>
    Body<T, Source> body_for(const Source& x) const {
      return {y_.data<T>(), x, step_of(wanted())};
    }

    template <class Source>
    bench::Run bind_view(const Source& x) {
      return make_run([this, body = body_for(x)] { parallel_for(exec_, count_, body); });
    }

    const Exec& exec_;
    Index count_ = wanted().elements();
    Array& y_ = add_array("y", Role::output);
    Array& x_ = add_array("x", Role::input);
    Counted counted_ = x_.view<Counted>();
  };
};

}  // namespace portbench::kernels
