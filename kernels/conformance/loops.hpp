#pragma once

#include "portbench/kernels/conformance/suite.hpp"
#include "portbench/portable/stencil.hpp"

namespace portbench::kernels::conformance {

template <class Exec>
void each_index_once(const Exec& exec) {
  for (const Layout order : {Layout::left, Layout::right}) {
    for (const Extents& extents : {Extents{}, Extents{1, 1000}, Extents{1000, 1}, Extents{3, 0, 2},
                                   Extents{2, 3, 1, 4, 5, 2, 3}}) {
      const On<int, Exec, dynamic_rank, Traits::atomic> visits("visits", extents);
      parallel_for(
          exec, IndexSpace<>(extents, order),
          PORTBENCH_LAMBDA(Index a, Index b, Index c, Index d, Index e, Index f, Index g) {
            ++visits(a, b, c, d, e, f, g);
          });
      expect_values("the visits", memory_of(exec, visits), Values(visits.size(), 1));
    }
  }
}

/// The first iteration and the last must fall to different threads, whichever extent is the long
/// one.
template <class Exec>
void thin_shapes_share_work(const Exec& exec) {
  constexpr Index length = 100'000;
  for (const Extents& extents : {Extents{1, length}, Extents{length, 1}}) {
    const On<double, Exec, 1> workers("workers", {length});
    parallel_for(
        exec, IndexSpace<2>(extents), PORTBENCH_LAMBDA(Index i, Index j) {
          workers(i + j) = static_cast<double>(running_thread());
        });
    Values seen = memory_of(exec, workers);
    std::ranges::sort(seen);
    const auto distinct = std::unique(seen.begin(), seen.end()) - seen.begin();
    expect("all threads share the work", distinct >= std::min<Index>(exec.concurrency(), length));
  }
}

template <class Exec>
void reducers(const Exec& exec) {
  const auto term = PORTBENCH_LAMBDA(Index i) { return (i * 7919) % 100'003 - 50'000; };
  expect_equal("the sum", static_cast<double>(parallel_reduce(exec, 100'003, term, Sum<Index>{})),
               100'003);
  expect_equal("the minimum",
               static_cast<double>(parallel_reduce(exec, 100'003, term, Min<Index>{})), -50'000);
  expect_equal("the maximum",
               static_cast<double>(parallel_reduce(exec, 100'003, term, Max<Index>{})), 50'002);
  expect("an empty loop gives the identity",
         parallel_reduce(exec, 0, term, Min<Index>{}) == INT64_MAX);
  expect_refused("a negative count", [&] { parallel_reduce(exec, -1, term, Sum<Index>{}); });
}

template <class Exec>
void past_32_bits(const Exec& exec) {
  constexpr Index rows = 65'537;
  constexpr Index columns = 65'539;
  const Index total = parallel_reduce(
      exec, IndexSpace<2>({rows, columns}),
      PORTBENCH_LAMBDA(Index i, Index j) { return i + 2 * j; }, Sum<Index>{});
  expect("the sum over more than 2^32 indices",
         total == rows * columns * ((rows - 1) / 2 + columns - 1));
}

/// Each team turns its block round through two scratch views.
template <class Exec>
void team_scratch(const Exec& exec) {
  for (const Index length : {5, 9000}) {  // the second needs more than a GPU gives unasked
    const auto data = counting<int>(exec, {3, length});
    const Teams teams{3, 48, scratch_bytes<char>({3}) + scratch_bytes<double>({length})};
    parallel_for(
        exec, teams, PORTBENCH_LAMBDA(Team & team) {
          const auto letters = team.scratch<char, 1>({3});
          const auto copy = team.scratch<double>({length});
          for (Index i = team.thread(); i < length; i += team.threads())
            copy(i) = data(team.index(), i);
          if (team.thread() == 0) letters(2) = 1;
          team.barrier();
          for (Index i = team.thread(); i < length; i += team.threads()) {
            data(team.index(), i) = static_cast<int>(copy(length - 1 - i)) * letters(2);
          }
        });
    Values expected;
    for (Index first = 0; first < 3 * length; first += length) {
      for (Index i = length - 1; i >= 0; --i) expected.push_back(static_cast<double>(first + i));
    }
    expect_values("the reversed blocks", memory_of(exec, data), expected);
  }
}

/// Large enough for a GPU's warps to walk along the rows, whose ends fall inside their steps.
template <class Exec>
void stencil_loop_visits_once(const Exec& exec) {
  for (const Layout layout : {Layout::left, Layout::right}) {
    const auto expect_two_visits = [&](const auto& view) {
      const Values visits = memory_of(exec, view);
      expect("each loop visits each index once",
             std::ranges::count(visits, 2) == std::ssize(visits));
    };
    const On<std::uint8_t, Exec, 2> plane("plane", {2903, 2897}, layout);
    parallel_for_stencil(
        exec, indices_of(plane), PORTBENCH_LAMBDA(Index i, Index j) { ++plane(i, j); });
    parallel_for(exec, indices_of(plane), PORTBENCH_LAMBDA(Index i, Index j) { ++plane(i, j); });
    expect_two_visits(plane);
    // On a GPU, the two loops differ only for rows of 128 to 255.
    for (const Extents& extents : {Extents{289, 77, 384}, Extents{131, 259, 255}}) {
      const On<std::uint8_t, Exec, 3> box("box", extents, layout);
      parallel_for_stencil(
          exec, indices_of(box), PORTBENCH_LAMBDA(Index i, Index j, Index k) { ++box(i, j, k); });
      parallel_for(
          exec, indices_of(box), PORTBENCH_LAMBDA(Index i, Index j, Index k) { ++box(i, j, k); });
      expect_two_visits(box);
    }
  }
}

/// The loops of a fixed rank, whose fastest dimension may be any that is longer than 1.
template <class Exec>
void thin_boxes_visit_once(const Exec& exec) {
  for (const Layout layout : {Layout::left, Layout::right}) {
    for (const Extents& extents :
         {Extents{1, 1, 1}, Extents{7, 1, 1}, Extents{1, 7, 1}, Extents{1, 1, 7}, Extents{5, 7, 1},
          Extents{1, 5, 7}, Extents{5, 1, 7}, Extents{5, 0, 7}}) {
      const On<std::uint8_t, Exec, 3> box("box", extents, layout);
      parallel_for(
          exec, indices_of(box), PORTBENCH_LAMBDA(Index i, Index j, Index k) { ++box(i, j, k); });
      expect_values("the visits", memory_of(exec, box), Values(box.size(), 1));
    }
  }
}

/// Reaches 2, 0 and 1 in the three dimensions.
struct UnevenStencil {
  PORTBENCH_FUNCTION int operator()(const Neighbours<int, 3>& u) const {
    return u(-2, 0, 1) + 2 * u(1, 0, -1);
  }
};

/// The largest shape has enough patches to fill a GPU, and no extent that they divide.
template <class Exec>
void stencil_reads_its_neighbours(const Exec& exec) {
  for (const Extents& extents : {Extents{171, 169, 173}, Extents{3, 1, 5}, Extents{0, 2, 2}}) {
    for (const int sides : {0, 1, 2}) {
      const Extents wider{extents[0] + 4, extents[1], extents[2] + 2};
      const Shape<> from(wider, sides == 0 ? Layout::left : Layout::right);
      const On<int, Exec, 3> u(counting<int>(exec, from));
      const On<int, Exec, 3> v("v", extents, sides == 1 ? Layout::right : Layout::left);
      transform_stencil(exec, v, UnevenStencil{}, u);
      Values expected(v.size());
      for (Index n = 0; n < v.size(); ++n) {
        const Index i = n % extents[0];
        const Index j = n / extents[0] % extents[1];
        const Index k = n / extents[0] / extents[1];
        expected[v.shape().offset(i, j, k)] =
            static_cast<double>(from.offset(i, j, k + 2) + 2 * from.offset(i + 3, j, k));
      }
      expect_values("the results", memory_of(exec, v), expected);
    }
  }
  const On<int, Exec, 3> u("u", {8, 3, 6});
  const auto into = [&](const On<int, Exec, 3>& v) {
    transform_stencil(exec, v, UnevenStencil{}, u);
  };
  expect_refused("a halo on one side", [&] { into({"v", {4, 3, 3}}); });
  expect_refused("a longer output", [&] { into({"v", {4, 5, 4}}); });
  expect_refused("an output inside the input",
                 [&] { into(subview(u, Range{2, 6}, all, Range{1, 5})); });
}

template <class Exec>
void add_loop_checks(Suite<Exec>& suite) {
  suite.add("loop/each_index_once", each_index_once);
  suite.add("loop/thin_shapes_share_work", thin_shapes_share_work);
  suite.add("loop/reducers", reducers);
  suite.add("loop/team_scratch", team_scratch);
  suite.add("loop/past_32_bits", past_32_bits, 1);
  suite.add("loop/thin_boxes", thin_boxes_visit_once);
  suite.add("loop/stencil", stencil_loop_visits_once);
  suite.add("loop/neighbours", stencil_reads_its_neighbours);
}

}  // namespace portbench::kernels::conformance
