#pragma once

#include "portbench/bench/errors.hpp"
#include "portbench/kernels/support/array_spec.hpp"
#include "portbench/kernels/support/job.hpp"
#include "portbench/portable/view.hpp"

// From a case's rank and traits, which are data, to the view types that its loops are compiled for.
namespace portbench::kernels {

/// A loop gets its views by reference, so counting would change nothing in it. Its views therefore
/// never count, and `unmanaged` shares the code of the same traits without it; the `handle_copy`
/// kernel is where counting shows.
template <class T, class Space, Traits Set, int Rank>
struct ViewTypes {
  static constexpr int rank = Rank;

  template <class U, int R = Rank>
  using InputOf = View<const U, R, Space, without(Set | Traits::unmanaged, Traits::atomic)>;
  template <class U, int R = Rank>
  using OutputOf = View<U, R, Space, without(Set | Traits::unmanaged, Traits::random_access)>;

  using Input = InputOf<T>;
  using Output = OutputOf<T>;
};

template <class T, class Space, Traits Set, int Rank, int Highest, class Bind>
bench::Run with_static_rank(const bench::Case& wanted, const Bind& bind) {
  if constexpr (Rank > Highest) {
    throw bench::RunError("static is not built for this rank");
  } else {
    if (wanted.rank == Rank) return bind(ViewTypes<T, Space, Set, Rank>{});
    return with_static_rank<T, Space, Set, Rank + 1, Highest>(wanted, bind);
  }
}

/// Calls `bind(ViewTypes<...>{})`: with a fixed rank for `static`, else with the run-time rank.
/// Traits that none of the kernel's operands would take are not compiled.
template <class T, class Space, ViewForms Forms, std::size_t N = 0, class Bind>
PORTBENCH_SET_UP bench::Run with_view_types(const bench::Case& wanted, const std::string& impl,
                                            const Bind& bind) {
  if constexpr (N == compiled_traits.size()) {
    throw bench::RunError("this kernel is not built for these traits");
  } else {
    constexpr Traits set = compiled_traits[N];
    if constexpr ((Forms.has_inputs || !has(set, Traits::random_access)) &&
                  (Forms.has_outputs || !has(set, Traits::atomic))) {
      if (without(traits_of(wanted), Traits::unmanaged) == set) {
        if (impl != "static") return bind(ViewTypes<T, Space, set, dynamic_rank>{});
        return with_static_rank<T, Space, set, Forms.ranks.lowest, Forms.ranks.highest>(wanted,
                                                                                        bind);
      }
    }
    return with_view_types<T, Space, Forms, N + 1>(wanted, impl, bind);
  }
}

}  // namespace portbench::kernels
