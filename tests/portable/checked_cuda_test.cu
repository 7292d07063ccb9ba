#include <gtest/gtest.h>
#include <unistd.h>

#include "portbench/portable/parallel.hpp"
#include "portbench/portable/pool.hpp"
#include "support/gpu.hpp"

namespace portbench {
namespace {

/// A trap spoils the process's CUDA context for good, so this runs in a child.
template <class Body>
void run_and_exit(const Cuda& exec, const Body& body) {
  dup2(STDERR_FILENO, STDOUT_FILENO);  // a kernel prints to standard output
  parallel_for(exec, 1, body);
  int code = 0;
  try {
    exec.fence();
  } catch (const BackendError&) {
    code = 1;
  }
  std::fflush(stdout);
  _exit(code);
}

template <class Space>
void write_element(Index index) {
  const Cuda exec;
  const View<int, 1, Space> view("a", {4});
  run_and_exit(exec, PORTBENCH_LAMBDA(Index) { view(index) = 1; });
}

void free_block(int times, Index offset) {
  const Cuda exec;
  const Pool pool(exec, {.bytes = 1 << 20});
  const PoolAllocator allocator = pool.allocator();
  run_and_exit(
      exec, PORTBENCH_LAMBDA(Index) {
        char* const block = static_cast<char*>(allocator.allocate(64));
        for (int time = 0; time < times; ++time) allocator.deallocate(block + offset);
      });
}

TEST(CheckedBuildOnGpu, ReportsDoubleAndForeignFrees) {
  SKIP_WITHOUT_GPU();
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(free_block(1, 0), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(free_block(2, 0), testing::ExitedWithCode(1), "freed twice");
  EXPECT_EXIT(free_block(1, 16), testing::ExitedWithCode(1), "no block starts there");
  EXPECT_EXIT(free_block(1, 1 << 20), testing::ExitedWithCode(1), "not from this pool");
}

TEST(CheckedBuildOnGpu, TrapsWithAMessage) {
  SKIP_WITHOUT_GPU();
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(write_element<CudaSpace>(3), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(write_element<CudaSpace>(4), testing::ExitedWithCode(1), "index 4 is outside");
  EXPECT_EXIT(write_element<HostSpace>(0), testing::ExitedWithCode(1), "cannot reach");
}

}  // namespace
}  // namespace portbench
