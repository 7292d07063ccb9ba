#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <random>
#include <vector>

#include "portbench/portable/blas.hpp"
#include "portbench/portable/deep_copy.hpp"

// Random strided arrays, and a naive model of them: the list of every element's offset.
namespace portbench::test {

using Random = std::mt19937_64;

inline Index draw(Random& random, Index lowest, Index highest) {
  return lowest + static_cast<Index>(random() % static_cast<std::uint64_t>(highest - lowest + 1));
}

struct Model {
  std::vector<Index> extents;
  std::vector<Index> strides;
  Index first = 0;

  Shape<> shape() const { return strided_shape(Extents(extents), strides); }

  /// In row-major order of the indices.
  std::vector<Index> offsets() const {
    std::vector<Index> all{first};
    for (std::size_t d = 0; d < extents.size(); ++d) {
      std::vector<Index> longer;
      for (const Index offset : all) {
        for (Index i = 0; i < extents[d]; ++i) longer.push_back(offset + i * strides[d]);
      }
      all = longer;
    }
    return all;
  }
};

/// Now and then empty, and often with two extents long enough for the loops that reorder.
inline std::vector<Index> random_extents(Random& random, Index rank) {
  std::vector<Index> extents(rank);
  for (Index& extent : extents)
    extent = draw(random, 0, 60) == 0 ? 0 : draw(random, 1, rank > 4 ? 3 : 6);
  for (int times = 0; times < 2 && rank > 0; ++times) {
    if (draw(random, 0, 1) == 0)
      extents[draw(random, 0, rank - 1)] = draw(random, 10, rank > 4 ? 20 : 90);
  }
  return extents;
}

/// Of ranks 2 to 7, with enough elements for a GPU to cut them into boxes. Some are powers of two.
inline std::vector<Index> large_extents(Random& random, Index number) {
  std::vector<Index> extents(2 + number % 6, 2);
  const Index wanted = draw(random, 270'000, 500'000);
  while (Shape<>(Extents(extents)).size() < wanted) {
    Index& extent = extents[draw(random, 0, draw(random, 0, std::ssize(extents) - 1))];
    extent += draw(random, 1, extent);
  }
  for (Index& extent : extents) {
    if (draw(random, 0, 5) == 0) extent = std::bit_ceil(static_cast<std::size_t>(extent));
  }
  std::ranges::shuffle(extents, random);
  return extents;
}

/// How many cases a test tries, and how it draws their extents from their number.
struct Trials {
  int count = 300;
  std::vector<Index> (*extents)(Random&, Index) = [](Random& random, Index number) {
    return random_extents(random, number % 8);
  };
};

/// The dimensions in any order of speed, with or without gaps, from any start.
inline Model random_layout(Random& random, const std::vector<Index>& extents) {
  std::vector<std::size_t> order(extents.size());
  std::iota(order.begin(), order.end(), 0);
  const Index style = draw(random, 0, 2);
  if (style == 0) std::ranges::shuffle(order, random);
  if (style == 1) std::ranges::reverse(order);
  Model model{extents, extents, draw(random, 0, 3)};
  Index stride = draw(random, 0, 5) == 0 ? 2 : 1;
  for (const std::size_t d : order) {
    model.strides[d] = stride;
    stride *= std::max<Index>(extents[d], 1) + (draw(random, 0, 5) == 0 ? 1 : 0);
  }
  return model;
}

/// Memory on a back end, beside what the model says that it holds.
template <class T, class Exec>
struct Modelled {
  Modelled(const Exec& exec, Random& random, const std::vector<Index>& extents)
      : model(random_layout(random, extents)),
        offsets(model.offsets()),
        expected(model.first + model.shape().span() + 2),
        memory("memory", {std::ssize(expected)}),
        view(memory.data() + model.first, model.shape()) {
    for (T& value : expected) value = static_cast<T>(draw(random, 1, 100));
    exec.copy_bytes(memory.data(), expected.data(), expected.size() * sizeof(T));
    exec.fence();
  }

  T& at(std::size_t ordinal) { return expected[offsets[ordinal]]; }

  bool matches(const Exec& exec) const {
    std::vector<T> actual(expected.size());
    exec.copy_bytes(actual.data(), memory.data(), actual.size() * sizeof(T));
    exec.fence();
    return actual == expected;
  }

  Model model;
  std::vector<Index> offsets;
  std::vector<T> expected;
  View<T, 1, typename Exec::memory_space> memory;
  View<T, dynamic_rank, typename Exec::memory_space> view;
};

template <class T, class Exec>
void expect_copies_follow_the_model(const Exec& exec, const Trials& trials = {}) {
  for (int seed = 0; seed < trials.count; ++seed) {
    Random random(seed);
    const std::vector<Index> extents = trials.extents(random, seed);
    Modelled<T, Exec> to(exec, random, extents);
    Modelled<T, Exec> from(exec, random, extents);
    Modelled<T, Serial> host(Serial(), random, extents);
    deep_copy(exec, to.view, from.view);
    deep_copy(exec, from.view, host.view);
    deep_copy(exec, host.view, to.view);
    exec.fence();
    for (std::size_t n = 0; n < to.offsets.size(); ++n) {
      to.at(n) = from.at(n);
      from.at(n) = host.at(n);
      host.at(n) = to.at(n);
    }
    ASSERT_TRUE(to.matches(exec) && from.matches(exec) && host.matches(Serial()))
        << "seed " << seed;
    deep_copy(exec, to.view, T{111});
    for (std::size_t n = 0; n < to.offsets.size(); ++n) to.at(n) = 111;
    ASSERT_TRUE(to.matches(exec)) << "fill, seed " << seed;
  }
}

template <class T = float, class Exec>
void expect_blas_follows_the_model(const Exec& exec, const Trials& trials = {}) {
  for (int seed = 0; seed < trials.count; ++seed) {
    Random random(seed);
    const std::vector<Index> extents = trials.extents(random, seed);
    Modelled<T, Exec> x(exec, random, extents);
    Modelled<T, Exec> y(exec, random, extents);
    double sum = 0;
    for (std::size_t n = 0; n < x.offsets.size(); ++n) {
      y.at(n) = 2 * x.at(n) + 3 * y.at(n);
      sum += x.at(n) * y.at(n);
    }
    axpby(exec, 2, x.view, 3, y.view);
    ASSERT_EQ(dot(exec, x.view, y.view), sum) << "seed " << seed;
    ASSERT_TRUE(x.matches(exec) && y.matches(exec)) << "seed " << seed;
  }
}

}  // namespace portbench::test
