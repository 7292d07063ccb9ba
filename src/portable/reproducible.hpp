#pragma once

#include <concepts>

#include "portbench/portable/backend/exact_dot.hpp"
#include "portbench/portable/transform.hpp"

// A dot whose bits depend on the values alone: not on the back end, the thread count, the layout or
// the GPU. Each product is rounded to a double, the products are added exactly, and that sum is
// rounded once. Any compiler can call these for any back end.
namespace portbench {

template <class V, class Exec>
concept RealViewOn = ViewOn<V, Exec> && (std::same_as<typename V::value_type, float> ||
                                         std::same_as<typename V::value_type, double>);

namespace detail {

template <Backend Exec, class X, class Y>
void start_exact_dot(const Exec& exec, double* result, const X& x, const Y& y) {
  require_reach(exec, x, y);
  exact_dot(exec, walk_through(x, y), x.data(), y.data(), result);
}

}  // namespace detail

/// Returns the sum of x(i...) y(i...), after waiting for it.
template <Backend Exec, RealViewOn<Exec> X, RealViewOn<Exec> Y>
  requires SameValues<X, Y>
double reproducible_dot(const Exec& exec, const X& x, const Y& y) {
  return detail::await_result<double>(
      exec, [&](const auto& sink) { detail::start_exact_dot(exec, sink.address, x, y); });
}

/// Returns the sum of the squares of x.
template <Backend Exec, RealViewOn<Exec> X>
double reproducible_dot(const Exec& exec, const X& x) {
  return reproducible_dot(exec, x, x);
}

/// Stores the sum in a rank-0 view, without waiting.
template <Backend Exec, ViewOn<Exec> Result, RealViewOn<Exec> X, RealViewOn<Exec> Y>
  requires SameValues<X, Y> && std::same_as<typename Result::element_type, double>
void reproducible_dot_into(const Exec& exec, const Result& result, const X& x, const Y& y) {
  detail::require_scalar(result.rank(), result.size());
  detail::require_reach(exec, result);
  detail::start_exact_dot(exec, result.data(), x, y);
}

}  // namespace portbench
