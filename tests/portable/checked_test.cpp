#include <gtest/gtest.h>

#include "portbench/portable/backend/cuda/memory.hpp"
#include "portbench/portable/backend/serial/serial.hpp"
#include "portbench/portable/dynamic_array.hpp"
#include "portbench/portable/pool.hpp"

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

TEST(CheckedBuild, ReportsDoubleAndForeignFrees) {
  const Pool pool(Serial(), {.bytes = 1 << 20});
  const Pool other(Serial(), {.bytes = 1 << 20});
  const PoolAllocator allocator = pool.allocator();
  void* const kept = allocator.allocate(64);
  auto* const block = static_cast<char*>(allocator.allocate(64));
  int local = 0;
  EXPECT_THROW(allocator.deallocate(&local), InvalidArgument);
  EXPECT_THROW(other.allocator().deallocate(block), InvalidArgument);
  EXPECT_THROW(allocator.deallocate(block + 16), InvalidArgument);
  allocator.deallocate(block);
  EXPECT_THROW(allocator.deallocate(block), InvalidArgument);
  EXPECT_EQ(pool.statistics().live_blocks, 1);
  allocator.deallocate(kept);
}

TEST(CheckedBuild, TestsTheBoundsOfADynamicArray) {
  const DynamicArray<int, Placement::thread, MallocAllocator> array(MallocAllocator{}, 3);
  EXPECT_EQ(array[2], 0);
  EXPECT_THROW(array[3], InvalidArgument);
}

}  // namespace
}  // namespace portbench
