#include "portbench/portable/view.hpp"

#include <gtest/gtest.h>

#include <thread>
#include <vector>

#include "portbench/portable/backend/cuda/devices.hpp"
#include "portbench/portable/mirror.hpp"
#include "portbench/portable/resize.hpp"
#include "portbench/portable/subview.hpp"

// The edge cases that every back end must pass are the named checks in kernels/conformance.
namespace portbench {
namespace {

template <class T, Traits Set>
concept Exists = requires { typename View<T, 1, HostSpace, Set>; };

static_assert(Exists<const int, Traits::random_access | Traits::unmanaged | Traits::restrict |
                                    Traits::aligned>);
static_assert(!Exists<int, Traits::random_access>);
static_assert(!Exists<const int, Traits::atomic>);
static_assert(!Exists<int, Traits::atomic | Traits::random_access>);
static_assert(std::is_trivially_copyable_v<View<int, 2, HostSpace, Traits::unmanaged>>);
static_assert(std::is_convertible_v<View<int, 2>, View<const int>>);
static_assert(!std::is_constructible_v<View<int>, View<const int>>);
static_assert(!std::is_constructible_v<View<int, 3>, View<int, 2>>);
static_assert(!std::is_convertible_v<View<int>, View<int, 2>>);
static_assert(!std::is_invocable_v<View<int, 2>, int>);

TEST(View, DescribesItsShape) {
  const View<int> left("a", {2, 3, 4}, Layout::left);
  const View<int, 3> right("b", {2, 3, 4});
  EXPECT_EQ(left.shape().all_strides(), (std::array<Index, 7>{1, 2, 6}));
  EXPECT_EQ(right.shape().all_strides(), (std::array<Index, 3>{12, 4, 1}));
  EXPECT_EQ(right.extent(5), 1);
  EXPECT_EQ(&left(1, 2, 3, 0, 0, 0, 0) - left.data(), 23);
  EXPECT_EQ(&right(1, 0, 2, 0), &right.flat(14));
  EXPECT_EQ(&left(1, 1, 0), &left.flat(3));
  EXPECT_EQ(left.as_strided().layout(), Layout::stride);
  EXPECT_EQ(left.as_strided(), left);
}

TEST(View, DefaultOnesHaveNoElementsAndRankZeroHasOne) {
  EXPECT_EQ(View<int>().size(), 0);
  EXPECT_EQ((View<int, 0>().size()), 0);
  EXPECT_EQ((View<int, 0>("one").size()), 1);
}

TEST(View, CountsCopiesButNotUnmanagedOnes) {
  View<int> view("data", {4});
  const auto part = subview(view, Range{1, 3});
  const auto borrowed = view.unmanaged();
  EXPECT_EQ(view.use_count(), 2);
  EXPECT_EQ(borrowed.use_count(), 0);
  view = {};
  EXPECT_EQ(part.use_count(), 1);
  EXPECT_EQ(part.label(), "data");
}

TEST(View, CountsCopiesFromManyThreads) {
  const View<int> view("shared", {1});
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < 200; ++round) const std::vector<View<int>> copies(500, view);
    });
  }
  threads.clear();
  EXPECT_EQ(view.use_count(), 1);
}

TEST(View, HandsItsFixedRankToAFunction) {
  for (int rank = 0; rank <= max_rank; ++rank) {
    const View<int> view("a", Extents(std::vector<Index>(rank, 2)));
    EXPECT_EQ(with_fixed_rank(view, []<class V>(const V&) { return V::static_rank; }), rank);
  }
}

TEST(View, RefusesStridesWithNoMeaning) {
  EXPECT_THROW(strided_shape({2, 2}, {1}), InvalidArgument);
  EXPECT_THROW(strided_shape({2}, {-1}), InvalidArgument);
  EXPECT_THROW(strided_shape({3, 3}, {Index{1} << 62U, 1}), InvalidArgument);
  EXPECT_THROW(Shape<>({2}, Layout::stride), InvalidArgument);
}

TEST(View, ReportsMemoryThatCannotBeHad) {
  EXPECT_THROW(View<char>("vast", {Index{1} << 60U}), OutOfMemory);
}

TEST(View, MirrorsAndResizingKeepALeftLayout) {
  View<int> view("a", {2, 3}, Layout::left);
  view(1, 2) = 7;
  EXPECT_EQ(new_mirror(subview(view, all, Range{1, 3})).layout(), Layout::left);
  resize(view, {4, 3});
  EXPECT_EQ(view.stride(1), 4);
  EXPECT_EQ(view(1, 2), 7);
}

TEST(CudaArchitectures, SayWhenAGpuHasNoCode) {
  EXPECT_EQ(detail::missing_code("90", 90), "");
  EXPECT_EQ(detail::missing_code("80", 120), "");
  EXPECT_EQ(detail::missing_code("75-real,80-real", 86), "");
  EXPECT_NE(detail::missing_code("80-real", 90), "");
  EXPECT_NE(detail::missing_code("90a", 100), "");
  EXPECT_NE(detail::missing_code("90", 86).find("-DCMAKE_CUDA_ARCHITECTURES=86"),
            std::string::npos);
}

}  // namespace
}  // namespace portbench
