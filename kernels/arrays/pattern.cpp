#include "portbench/kernels/arrays/pattern.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace portbench::kernels {
namespace {

PORTBENCH_CLONES void evaluate_plain(const Pattern& shared, std::span<const Index> indices,
                                     double* values) {
  const Pattern pattern = shared;
#pragma omp simd
  for (std::size_t i = 0; i < indices.size(); ++i) values[i] = pattern.plain(indices[i]);
}

}  // namespace

void Pattern::evaluate(std::span<const Index> indices, double* values) const {
  if (is_plain()) {
    evaluate_plain(*this, indices, values);
  } else {
    std::ranges::transform(indices, values, std::cref(*this));
  }
}

Pattern Pattern::special(ElementType type, std::uint64_t key, bool finite) {
  Pattern pattern = input(type, key);
  if (unit_roundoff(type) == 0) return pattern;
  with_type<false>(type, [&]<class T>(T) {
    using Limits = std::numeric_limits<T>;
    const double huge =
        std::ldexp(1.0, Limits::max_exponent / 4);  // sums of its squares are finite
    pattern.specials = {
        0.0, -0.0, 4096 * Limits::denorm_min(), 1 / huge, huge, HUGE_VAL, -HUGE_VAL, std::nan("")};
  });
  pattern.special_count = finite ? 5 : 8;
  return pattern;
}

Pattern Pattern::input(ElementType type, std::uint64_t key) {
  switch (type) {
    case ElementType::f32:
      return {key, 0.5, 0x1p-23, 23};
    case ElementType::f64:
      return {key, 0.5, 0x1p-52, 52};
    case ElementType::i32:
    case ElementType::u32:
    case ElementType::i64:
      return {key, 1, 1, 30};
    case ElementType::u8:
      break;
  }
  return {key, 1, 1, 7};
}

Pattern Pattern::poison(ElementType type, std::uint64_t key) {
  if (type == ElementType::u8) return {key, 129, 1, 6};
  if (type == ElementType::u32) return {key, 4e9, 1, 10};
  return {key, unit_roundoff(type) == 0 ? -1e6 : -1e6 - 0.5, 1, 10};
}

Pattern Pattern::odd_integers(unsigned bits, std::uint64_t key) {
  return {key, 1.0 - (1U << bits), 2, bits};
}

}  // namespace portbench::kernels
