#pragma once

#include "portbench/bench/errors.hpp"
#include "portbench/kernels/support/array_spec.hpp"
#include "portbench/kernels/support/job.hpp"
#include "portbench/portable/view.hpp"

// From a case's rank and traits, which are data, to the view types that its loops are compiled for.
namespace portbench::kernels {

template <class T, class Space, Traits Set, int Rank>
struct ViewTypes {
  static constexpr int rank = Rank;
  using Input = View<const T, Rank, Space, without(Set, Traits::atomic)>;
  using Output = View<T, Rank, Space, without(Set, Traits::random_access)>;
};

/// Calls `bind(ViewTypes<...>{})`: with a fixed rank for `static`, else with the run-time rank.
/// Traits that none of the kernel's operands would take are not compiled.
template <class T, class Space, bool HasInputs, bool HasOutputs, std::size_t N = 0, class Bind>
PORTBENCH_SET_UP bench::Run with_view_types(const bench::Case& wanted, const std::string& impl, const Bind& bind) {
  if constexpr (N == compiled_traits.size()) {
    throw bench::RunError(wanted.kernel + " is not built for these traits and this rank");
  } else {
    constexpr Traits set = compiled_traits[N];
    if constexpr ((HasInputs || !has(set, Traits::random_access)) &&
                  (HasOutputs || !has(set, Traits::atomic))) {
      static_assert(max_static_rank == 3);
      if (traits_of(wanted) == set) {
        if (impl != "static") return bind(ViewTypes<T, Space, set, dynamic_rank>{});
        if (wanted.rank == 1) return bind(ViewTypes<T, Space, set, 1>{});
        if (wanted.rank == 2) return bind(ViewTypes<T, Space, set, 2>{});
        if (wanted.rank == 3) return bind(ViewTypes<T, Space, set, 3>{});
      }
    }
    return with_view_types<T, Space, HasInputs, HasOutputs, N + 1>(wanted, impl, bind);
  }
}

}  // namespace portbench::kernels
