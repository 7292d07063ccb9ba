#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "portbench/kernels/conformance/suite.hpp"
#include "portbench/portable/blas.hpp"

// Operands whose dimensions lie in different orders, large enough for the loops that use boxes.
namespace portbench::kernels::conformance {

/// Equal extents, some thin and most odd, in two random orders. Now and then rows have gaps.
inline std::array<Shape<>, 2> random_orders(std::mt19937_64& random, double elements) {
  std::vector<Index> extents(2 + random() % 6);
  for (std::size_t d = 0; d < extents.size(); ++d) {
    const double even = std::pow(elements, 1.0 / static_cast<double>(extents.size() - d));
    const auto drawn = static_cast<Index>(even * static_cast<double>(40 + random() % 130) / 100);
    extents[d] = random() % 4 == 0 ? static_cast<Index>(2 + random() % 4) : drawn + 1;
    if (d + 1 == extents.size()) extents[d] = static_cast<Index>(elements) + 1;
    if (random() % 3 == 0) extents[d] = detail::round_up(extents[d], 4);
    elements /= static_cast<double>(extents[d]);
  }
  std::array<Shape<>, 2> shapes;
  for (Shape<>& shape : shapes) {
    std::vector<Index> strides(extents.size());
    Index stride = random() % 16 == 0 ? 2 : 1;
    for (std::size_t left = extents.size(); left > 0;) {
      const std::size_t d = random() % extents.size();
      if (strides[d] != 0) continue;
      strides[d] = stride;
      stride = stride * extents[d] + (random() % 8 == 0 ? 3 : 0);
      --left;
    }
    shape = strided_shape(Extents(extents), strides);
  }
  return shapes;
}

/// Calls `visit` with the offsets of each element in both shapes.
inline void for_offsets(const std::array<Shape<>, 2>& shapes,
                        detail::FunctionRef<void(Index, Index)> visit, int d = 0, Index first = 0,
                        Index second = 0) {
  for (Index i = 0; i < shapes[0].extent(d); ++i) {
    const Index a = first + i * shapes[0].stride(d);
    const Index b = second + i * shapes[1].stride(d);
    d + 1 == shapes[0].rank() ? visit(a, b) : for_offsets(shapes, visit, d + 1, a, b);
  }
}

/// A GPU leaves smaller arrays to its strided loops.
template <class Exec>
inline constexpr double boxed_elements = Exec::memory_space::host_accessible ? 40'000 : 300'000;

template <class T>
std::vector<T> scattered_values(Index count, int bits) {
  std::vector<T> values(count);
  for (Index i = 0; i < count; ++i) values[i] = static_cast<T>(mix(i + 1) >> (64 - bits));
  return values;
}

template <class Exec, class T>
void copies_in_random_orders(const Exec& exec) {
  std::mt19937_64 random(sizeof(T));
  for (int trial = 0; trial < 50; ++trial) {
    const auto shapes = random_orders(random, boxed_elements<Exec>);
    const auto values = scattered_values<T>(shapes[1].span(), sizeof(T) == 1 ? 8 : 15);
    const On<T, Exec> to("to", shapes[0]);
    deep_copy(exec, to, holding(exec, shapes[1], values));
    Values expected(to.span());
    for_offsets(shapes, [&](Index here, Index there) { expected[here] = values[there]; });
    expect_values("the copy's memory", memory_of(exec, to), expected);
  }
}

template <class Exec>
void arithmetic_in_random_orders(const Exec& exec) {
  std::mt19937_64 random(0);
  for (int trial = 0; trial < 25; ++trial) {
    const auto shapes = random_orders(random, boxed_elements<Exec>);
    auto expected = scattered_values<double>(shapes[0].span(), 9);
    const auto values = scattered_values<double>(shapes[1].span(), 8);
    const auto y = holding(exec, shapes[0], expected);
    const auto x = holding(exec, shapes[1], values);
    double sum = 0;
    for_offsets(shapes, [&](Index here, Index there) {
      sum += values[there] * expected[here];
      expected[here] = 2 * values[there] + 3 * expected[here];
    });
    expect_equal("the dot", dot(exec, x, y), sum);
    axpby(exec, 2.0, x, 3.0, y);
    expect_values("the memory of y", memory_of(exec, y), expected);
  }
}

template <class Exec>
void add_order_checks(Suite<Exec>& suite) {
  suite.add("copy/random_orders_1_byte", copies_in_random_orders<Exec, std::uint8_t>);
  suite.add("copy/random_orders_2_bytes", copies_in_random_orders<Exec, std::int16_t>);
  suite.add("copy/random_orders_4_bytes", copies_in_random_orders<Exec, int>);
  suite.add("copy/random_orders_8_bytes", copies_in_random_orders<Exec, double>);
  suite.add("blas/random_orders", arithmetic_in_random_orders);
}

}  // namespace portbench::kernels::conformance
