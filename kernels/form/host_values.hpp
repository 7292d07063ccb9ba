#pragma once

#include <array>
#include <concepts>
#include <type_traits>
#include <utility>

#include "portbench/kernels/form/case_declaration.hpp"
#include "portbench/portable/index_space.hpp"

// How the host code of a kernel's fills and checks reaches elements. It shares no indexing with the
// views.
namespace portbench::kernels {

/// An array's elements before or after the checked run. It takes an index for each dimension, or
/// one that counts the elements in row-major order, and throws for one that is outside. Reals come
/// as double, so that a reference is computed in double.
template <class T>
class HostValues {
 public:
  using value_type = std::conditional_t<std::is_integral_v<T>, Index, double>;

  HostValues(const CaseDeclaration::Operand& operand, bool after)
      : operand_(&operand), after_(after) {}

  template <std::integral... I>
  value_type operator()(I... indices) const {
    const Index index =
        operand_->logical_index(std::array<Index, sizeof...(I)>{static_cast<Index>(indices)...});
    return static_cast<value_type>(after_ ? operand_->after.at(index) : operand_->before(index));
  }

 private:
  const CaseDeclaration::Operand* operand_;
  bool after_;
};

inline constexpr int no_arity = -2;

/// How many indices `F` takes: `dynamic_rank` if it takes seven, which suits any rank, and
/// `no_arity` if it takes something else.
template <class F, class... I>
constexpr int index_arity() {
  if constexpr (sizeof...(I) == 0 &&
                std::is_invocable_v<const F&, Index, Index, Index, Index, Index, Index, Index>) {
    return dynamic_rank;
  } else if constexpr (std::is_invocable_v<const F&, I...>) {
    return sizeof...(I);
  } else if constexpr (sizeof...(I) == max_rank) {
    return no_arity;
  } else {
    return index_arity<F, I..., Index>();
  }
}

/// `function(i, j, ...)` as a function of the logical index, with its result converted to `T`.
template <class T, class F>
auto by_logical_index(const std::vector<Index>& extents, F function) {
  constexpr int arity = IndexSpace<index_arity<F>()>::arity;
  return [lengths = Extents(extents), function = std::move(function)](Index logical) {
    std::array<Index, max_rank> indices{};
    for (int d = arity - 1; d > 0; --d) {
      indices[d] = logical % lengths[d];
      logical /= lengths[d];
    }
    indices[0] = logical;
    using Result = decltype(detail::call_with<arity>(function, indices));
    static_assert(std::is_convertible_v<Result, T>,
                  "a function of the indices must return the element");
    if constexpr (std::is_convertible_v<Result, T>) {
      return static_cast<double>(static_cast<T>(detail::call_with<arity>(function, indices)));
    } else {
      return 0.0;
    }
  };
}

}  // namespace portbench::kernels
