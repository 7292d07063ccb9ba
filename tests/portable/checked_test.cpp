#include <gtest/gtest.h>

#include "portbench/portable/backend/cuda/memory.hpp"
#include "portbench/portable/view.hpp"

namespace portbench {
namespace {

TEST(CheckedBuild, TestsBounds) {
  const View<int> view("a", {2, 3});
  EXPECT_EQ(view(1, 2, 0), 0);
  EXPECT_THROW(view(2, 0), InvalidArgument);
  EXPECT_THROW(view(0, -1), InvalidArgument);
  EXPECT_THROW(view(0, 0, 1), InvalidArgument);
  EXPECT_THROW(view.flat(6), InvalidArgument);
  EXPECT_THROW((View<int, 0>()()), InvalidArgument);
}

TEST(CheckedBuild, TestsTheCountOfIndices) {
  EXPECT_THROW(View<int>("a", {2, 3})(1), InvalidArgument);
}

TEST(CheckedBuild, TestsTheMemorySpace) {
  int element = 0;
  EXPECT_THROW((View<int, 1, CudaSpace>(&element, {1})(0)), InvalidArgument);
  EXPECT_EQ((View<int, 1, PinnedSpace>(&element, {1})(0)), 0);
}

}  // namespace
}  // namespace portbench
