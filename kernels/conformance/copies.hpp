#pragma once

#include <algorithm>

#include "portbench/kernels/conformance/suite.hpp"
#include "portbench/portable/resize.hpp"

namespace portbench::kernels::conformance {

template <class Exec>
void copy_across_strides(const Exec& exec) {
  const On<int, Exec> to("to", strided_shape({2, 2}, {1, 2}));
  deep_copy(exec, to, holding<int>(exec, strided_shape({2, 2}, {2, 1}), {1, 2, 3, 4}));
  expect_values("the destination's memory", memory_of(exec, to), {1, 3, 2, 4});
}

template <class Exec>
void copy_of_other_length(const Exec& exec) {
  const auto four = holding<int>(exec, {9, 9, 9, 9});
  expect_refused("length 5 into length 4",
                 [&] { deep_copy(exec, four, counting<int>(exec, {5})); });
  expect_values("the destination", memory_of(exec, four), {9, 9, 9, 9});
}

template <class Exec>
void overlapping_copy(const Exec& exec) {
  const auto square = counting<int>(exec, {3, 3});
  const auto rows = [&](Index first) { return subview(square, Range{first, first + 2}, all); };
  const auto columns = [&](Index first) { return subview(square, all, Range{first, first + 2}); };
  expect_refused("a contiguous overlap", [&] { deep_copy(exec, rows(1), rows(0)); });
  expect_refused("a strided overlap", [&] { deep_copy(exec, columns(1), columns(0)); });
  deep_copy(exec, square, square);
  deep_copy(exec, subview(square, all, 0), subview(square, all, 2));
  expect_values("one column copied to another", memory_of(exec, square),
                {2, 1, 2, 5, 4, 5, 8, 7, 8});
}

template <class Exec>
void strided_fill(const Exec& exec) {
  const On<std::uint8_t, Exec> whole("whole", {3, 4, 5, 6, 7, 8, 9});
  const auto part = subview(whole, Range{1, 3}, Range{1, 4}, Range{1, 5}, Range{1, 6}, Range{1, 7},
                            Range{1, 8}, Range{1, 9});
  deep_copy(exec, part, 1);
  Values expected(whole.size(), 1);
  for (Index position = 0; position < whole.size(); ++position) {
    for (Index rest = position, extent = 9; extent >= 3; rest /= extent--) {
      if (rest % extent == 0) expected[position] = 0;
    }
  }
  expect("40,320 elements change",
         std::ranges::count(expected, 1) == 40'320 && part.size() == 40'320);
  expect_values("the memory", memory_of(exec, whole), expected);
}

template <class Exec>
void mirror_of_plane(const Exec& exec) {
  const auto plane = subview(counting<int>(exec, {8, 8, 8}), all, 3, all);
  const auto copy = new_mirror(plane);
  deep_copy(copy, plane);
  Values expected;
  for (int i = 0; i < 8; ++i) {
    for (int k = 0; k < 8; ++k) expected.push_back(64 * i + 24 + k);
  }
  expect_values("the mirror's memory", Values(copy.data(), copy.data() + copy.span()), expected);
  expect_equal("the copied mirror at (7, 7)", mirror_with_copy(plane)(7, 7), 479);
  expect("a mirror is new only where it must be",
         (mirror(plane).data() == plane.data()) == Exec::memory_space::host_accessible);
}

/// Every pairing of dense and gapped, left and right, to the back end's memory and back.
template <class Exec>
void transfer_across_layouts(const Exec& exec) {
  const Extents extents{19, 150};
  const std::array shapes{Shape<>(extents), Shape<>(extents, Layout::left),
                          strided_shape(extents, {160, 1}), strided_shape(extents, {2, 40})};
  for (const Shape<>& here : shapes) {
    const auto source = counting<int>(Serial(), here);
    for (const Shape<>& there : shapes) {
      const On<int, Exec> remote("remote", there);
      const View<int, dynamic_rank, typename Exec::staging_space> back("back", here);
      deep_copy(exec, remote, source);
      deep_copy(exec, back, remote);
      Values expected_there(there.span());
      Values expected_back(here.span());
      for (Index n = 0; n < here.size(); ++n) {
        const Index offset = here.offset(n / 150, n % 150);
        expected_there[there.offset(n / 150, n % 150)] = expected_back[offset] =
            static_cast<double>(offset);
      }
      expect_values("the back end's memory", memory_of(exec, remote), expected_there);
      expect_values("the copy back", memory_of(exec, back), expected_back);
    }
  }
}

template <class Exec>
void copy_of_records(const Exec& exec) {
  using Record = std::array<std::int16_t, 3>;
  const auto numbers = counting<std::int16_t>(exec, {12});
  const On<std::int16_t, Exec> result("result", {15});
  auto* const records = reinterpret_cast<Record*>(result.data());
  deep_copy(exec, On<Record, Exec>(records, {5}), Record{-1, -2, -3});
  deep_copy(exec, On<Record, Exec>(records, Shape<>({2, 2}, Layout::left)),
            On<Record, Exec>(reinterpret_cast<Record*>(numbers.data()), {2, 2}));
  expect_values("records of 6 bytes", memory_of(exec, result),
                {0, 1, 2, 6, 7, 8, 3, 4, 5, 9, 10, 11, -1, -2, -3});
}

template <class Exec>
void scalar_to_value(const Exec& exec) {
  const auto view = counting<int>(exec, {2, 3});
  int value = 0;
  deep_copy(value, subview(view, 1, 2));
  expect_equal("element (1, 2)", value, 5);
  expect_refused("a whole view into a value", [&] { deep_copy(exec, value, view); });
}

template <class Exec>
void resize_keeps_corner(const Exec& exec) {
  auto view = counting<int>(exec, {2, 3});
  const auto old = view;
  resize(exec, view, {3, 2});
  expect_values("2x3 resized to 3x2", memory_of(exec, view), {0, 1, 3, 4, 0, 0});
  expect_values("another copy of the view", memory_of(exec, old), {0, 1, 2, 3, 4, 5});
  On<int, Exec> empty("empty", {3, 0});
  counting<int>(exec, {5});  // leaves dirty memory to be handed out again
  resize(exec, empty, {5});
  expect_values("an empty view resized", memory_of(exec, empty), Values(5));
  expect_refused("another rank", [&] { resize(view, {6}); });
}

template <class Exec>
void huge_stride(const Exec& exec) {
  constexpr Index stride = (Index{1} << 32U) + 5;
  const On<std::uint8_t, Exec> sparse("sparse", strided_shape({2, 3}, {stride, 1}),
                                      Contents::uninitialised);
  deep_copy(exec, sparse, counting<std::uint8_t>(exec, {2, 3}));
  parallel_for(
      exec, indices_of(On<std::uint8_t, Exec, 2>(sparse)),
      PORTBENCH_LAMBDA(Index i, Index j) { sparse(i, j) += 10; });
  expect_values("the first row", memory_at(exec, sparse.data(), 3), {10, 11, 12});
  expect_values("the row past 2^32", memory_at(exec, sparse.data() + stride, 3), {13, 14, 15});
}

template <class Exec>
void add_copy_checks(Suite<Exec>& suite) {
  suite.add("copy/across_strides", copy_across_strides);
  suite.add("copy/other_length", copy_of_other_length);
  suite.add("copy/overlap", overlapping_copy);
  suite.add("copy/strided_fill", strided_fill);
  suite.add("copy/mirror_of_plane", mirror_of_plane);
  suite.add("copy/transfer_across_layouts", transfer_across_layouts);
  suite.add("copy/records", copy_of_records);
  suite.add("copy/scalar_to_value", scalar_to_value);
  suite.add("copy/resize_keeps_corner", resize_keeps_corner);
  suite.add("copy/huge_stride", huge_stride, (Index{1} << 32U) + 8);
}

}  // namespace portbench::kernels::conformance
