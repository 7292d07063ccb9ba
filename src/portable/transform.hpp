#pragma once

#include <array>
#include <concepts>

#include "portbench/portable/detail/overlap.hpp"
#include "portbench/portable/detail/walk.hpp"
#include "portbench/portable/parallel.hpp"

// Element-wise operations on whole views. Unlike a parallel_for, they know what is read and
// written, so they merge dimensions and use the widest access that the memory allows.
namespace portbench {

template <class V, class Other>
concept SameValues = std::same_as<typename V::value_type, typename Other::value_type>;

namespace detail {

template <AnyView... Views>
Walk walk_through(const Views&... views) {
  static_assert(sizeof...(Views) <= max_operands, "a bulk operation takes up to four views");
  return merge_dimensions(std::array{region_of(views).shape...});
}

/// Bulk loops have two forms: plain, and one in which every access is atomic.
template <AnyView... Views>
inline constexpr bool any_atomic = (has(Views::traits, Traits::atomic) || ...);

template <Backend Exec, class Term, class Sink, AnyView First, AnyView... Rest>
void sum_into(const Exec& exec, const Term& term, const Sink& sink, const First& first,
              const Rest&... rest) {
  const std::array<const typename First::value_type*, 1 + sizeof...(Rest)> inputs{first.data(),
                                                                                  rest.data()...};
  sum_elements<any_atomic<First, Rest...>>(exec, walk_through(first, rest...), inputs, term, sink);
}

}  // namespace detail

/// `output(i...) = function(inputs(i...)...)` for views of equal extents and any layouts. An input
/// may be the output itself; any other overlap throws before anything is written.
template <Backend Exec, ViewOn<Exec> Output, class F, ViewOn<Exec>... Input>
  requires MutableView<Output> && (SameValues<Input, Output> && ...)
void transform(const Exec& exec, const Output& output, const F& function, const Input&... inputs) {
  const detail::Walk walk = detail::walk_through(output, inputs...);
  const std::array<detail::Region, sizeof...(Input)> regions{detail::region_of(inputs)...};
  detail::require_safe_to_write(detail::region_of(output), regions);
  if (walk.size == 0) return;
  detail::transform_elements<detail::any_atomic<Output, Input...>>(
      exec, walk, output.data(),
      std::array<const typename Output::value_type*, sizeof...(Input)>{inputs.data()...}, function);
}

/// The sum, in double, of `term(inputs(i...)...)`. The same call gives the same bits.
template <Backend Exec, class Term, ViewOn<Exec> First, ViewOn<Exec>... Rest>
  requires(SameValues<Rest, First> && ...)
double transform_sum(const Exec& exec, const Term& term, const First& first, const Rest&... rest) {
  return detail::await_result<double>(
      exec, [&](const auto& sink) { detail::sum_into(exec, term, sink, first, rest...); });
}

}  // namespace portbench
