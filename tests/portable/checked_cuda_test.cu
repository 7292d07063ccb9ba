#include <gtest/gtest.h>
#include <unistd.h>

#include "portbench/portable/parallel.hpp"
#include "support/gpu.hpp"

namespace portbench {
namespace {

/// A trap spoils the process's CUDA context for good, so this runs in a child.
template <class Space>
void write_element(Index index) {
  dup2(STDERR_FILENO, STDOUT_FILENO);  // a kernel prints to standard output
  const Cuda exec;
  const View<int, 1, Space> view("a", {4});
  parallel_for(exec, 1, PORTBENCH_LAMBDA(Index) { view(index) = 1; });
  int code = 0;
  try {
    exec.fence();
  } catch (const BackendError&) {
    code = 1;
  }
  std::fflush(stdout);
  _exit(code);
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
