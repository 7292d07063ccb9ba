#pragma once

#include "portbench/kernels/conformance/suite.hpp"

namespace portbench::kernels::conformance {

template <class Exec>
void empty_extents(const Exec& exec) {
  const On<int, Exec> empty("empty", {0, 3});
  expect("extents (0, 3) give rank 2, size 0 and span 0",
         empty.rank() == 2 && empty.size() == 0 && empty.span() == 0);
  const auto around = counting<int>(exec, {4});
  const On<int, Exec> inside(around.data() + 1, {0, 3});
  deep_copy(exec, inside, 7);
  deep_copy(exec, inside, empty);
  expect_values("the memory around an empty view", memory_of(exec, around), {0, 1, 2, 3});
}

template <class Exec>
void bytes_needed(const Exec& /*exec*/) {
  expect("2x3 int need 24 bytes", required_bytes<int>({2, 3}) == 24);
  const std::size_t scratch = scratch_bytes<int>({2, 3});
  expect("2x3 int need 24 bytes of scratch, plus alignment",
         scratch >= 24 && scratch < 24 + scratch_alignment_bytes);
}

template <class Exec>
void bad_extents(const Exec& /*exec*/) {
  expect_refused("eight extents", [] { On<int, Exec>("a", {1, 1, 1, 1, 1, 1, 1, 1}); });
  expect_refused("a negative extent", [] { On<int, Exec>("a", {2, -1}); });
  expect_refused("extents (2^32, 2^32)",
                 [] { On<int, Exec>("a", {Index{1} << 32U, Index{1} << 32U}); });
  expect_refused("2^62 int", [] { On<int, Exec>("a", {Index{1} << 62U}); });
}

template <class Exec>
void conversion_keeps_strides(const Exec& exec) {
  const On<int, Exec, 2> fixed(counting<int>(exec, {3, 4}));
  const On<const int, Exec> columns = subview(fixed, all, Range{0, 2});
  expect_equal("columns [0, 2) of 3x4 at (1, 0)",
               in_kernel(exec, PORTBENCH_LAMBDA(Index) { return columns(1, 0); }), 4);
  expect_refused("rank 2 as fixed rank 3",
                 [&] { static_cast<void>(On<const int, Exec, 3>(columns)); });
}

template <class Exec>
void flat_access_skips_gaps(const Exec& exec) {
  const auto column = subview(counting<int>(exec, {2, 3}), all, 1);
  expect_equal("flat element 1 of column 1 of 2x3",
               in_kernel(exec, PORTBENCH_LAMBDA(Index) { return column.flat(1); }), 4);
}

template <class Exec>
void bad_subviews(const Exec& exec) {
  const auto five = counting<int>(exec, {5});
  expect_refused("range [3, 9) of 5", [&] { subview(five, Range{3, 9}); });
  expect_refused("range [3, 1)", [&] { subview(five, Range{3, 1}); });
  expect_refused("index 5 of 5", [&] { subview(five, 5); });
  expect_refused("too few subview arguments", [&] { subview(five); });
  expect_refused("too many subview arguments", [&] { subview(five, all, 0); });
  const auto bad_size = PORTBENCH_LAMBDA(Index i) {
    return static_cast<double>(subview(five, Range{3, 9 + i}).size());
  };
  if (Exec::memory_space::host_accessible) {
    expect_refused("a bad subview in a loop", [&] { in_kernel(exec, bad_size); });
  } else if (!checked_build) {
    expect_equal("the size of a bad subview in a kernel", in_kernel(exec, bad_size), 0);
  }
}

template <class Exec>
void equality_sees_strides(const Exec& exec) {
  const auto memory = counting<int>(exec, {4});
  const On<int, Exec> a(memory.data(), strided_shape({2, 2}, {1, 2}));
  const On<int, Exec> b(memory.data(), strided_shape({2, 2}, {2, 1}));
  expect("one pointer with other strides is another view", a != b);
  expect("a copy is the same view", a == On<const int, Exec, 2>(a));
  expect("equal contents do not make views equal", memory != counting<int>(exec, {4}));
}

template <class Exec>
void atomic_subview(const Exec& exec) {
  const On<int, Exec, 2, Traits::atomic> counters("counters", {2, 2});
  const auto counter = subview(counters, 1, 0);
  parallel_for(exec, 1000, PORTBENCH_LAMBDA(Index) { ++counter(); });
  expect_values("1000 increments of one counter", memory_of(exec, counters), {0, 0, 1000, 0});
}

template <class Exec>
void atomic_compound_assignments(const Exec& exec) {
  const On<double, Exec, 1, Traits::atomic> reals(holding<double>(exec, {0, 1, 0x1p64}));
  const On<std::uint8_t, Exec, 1, Traits::atomic> bytes(
      holding<std::uint8_t>(exec, {0, 0, 255, 9, 0}));
  parallel_for(
      exec, 64, PORTBENCH_LAMBDA(Index i) {
        reals(0) -= 0.5;
        reals(1) *= 2;
        reals(2) /= 2;
        bytes(0) += 3;
        bytes(1) |= static_cast<std::uint8_t>(1U << (i % 7));
        bytes(2) &= static_cast<std::uint8_t>(~(1U << (i % 7)));
        bytes(4) ^= static_cast<std::uint8_t>(i + 1);
      });
  expect_values("the reals", memory_of(exec, reals), {-32, 0x1p64, 1});
  expect_values("the bytes", memory_of(exec, bytes), {192, 127, 128, 9, 64});
}

template <class Exec>
void random_access_owns(const Exec& exec) {
  const On<const int, Exec, dynamic_rank, Traits::random_access> reader = counting<int>(exec, {5});
  expect("the last view owns the data", reader.use_count() == 1 && reader.label() == "values");
  expect_equal("element 3", in_kernel(exec, PORTBENCH_LAMBDA(Index) { return reader(3); }), 3);
}

template <class Exec>
void subview_drops_alignment(const Exec& exec) {
  using Aligned = On<const double, Exec, 1, Traits::aligned>;
  const auto rest = subview(Aligned(counting<double>(exec, {8})), Range{1, 8});
  expect("the subview makes no promise", !has(decltype(rest)::traits, Traits::aligned));
  expect_equal("its element 0", in_kernel(exec, PORTBENCH_LAMBDA(Index) { return rest(0); }), 1);
  expect_refused("making the promise again", [&] { static_cast<void>(Aligned(rest)); });
}

template <class Exec>
void new_views_are_zeroed(const Exec& exec) {
  for (const Index size : {5, 600'000}) {
    counting<int>(exec, {size});  // leaves dirty memory to be handed out again
    const On<int, Exec> view("zeroed", {size});
    expect("the data are aligned",
           reinterpret_cast<std::uintptr_t>(view.data()) % alignment_bytes == 0);
    expect_values("a new view", memory_of(exec, view), Values(size));
  }
}

template <class Exec>
void padded_rows(const Exec& exec) {
  const On<double, Exec> padded("padded", padded_shape<double>({2, 65}));
  expect("rows of 65 doubles start 80 apart", padded.stride(0) == 80 && !padded.is_contiguous());
  expect("rows of four alignment units are not padded",
         padded_shape<double>({2, 64}).is_contiguous());
  deep_copy(exec, padded, 1.0);
  Values expected(145, 1);
  std::fill(expected.begin() + 65, expected.begin() + 80, 0);
  expect_values("a filled, padded view", memory_of(exec, padded), expected);
}

template <class Exec>
void add_view_checks(Suite<Exec>& suite) {
  suite.add("view/empty_extents", empty_extents);
  suite.add("view/bytes_needed", bytes_needed);
  suite.add("view/bad_extents", bad_extents);
  suite.add("view/conversion_keeps_strides", conversion_keeps_strides);
  suite.add("view/flat_access_skips_gaps", flat_access_skips_gaps);
  suite.add("view/bad_subviews", bad_subviews);
  suite.add("view/equality_sees_strides", equality_sees_strides);
  suite.add("view/atomic_subview", atomic_subview);
  suite.add("view/atomic_compound_assignments", atomic_compound_assignments);
  suite.add("view/random_access_owns", random_access_owns);
  suite.add("view/subview_drops_alignment", subview_drops_alignment);
  suite.add("view/new_views_are_zeroed", new_views_are_zeroed);
  suite.add("view/padded_rows", padded_rows);
}

}  // namespace portbench::kernels::conformance
