// The CUDA back end's host code, linked to a runtime that simulates two GPUs without peer access.

#include <cuda_runtime_api.h>
#include <gmock/gmock.h>

#include <map>

#include "portbench/portable/mirror.hpp"
#include "portbench/portable/resize.hpp"
#include "portbench/portable/subview.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
struct CUstream_st {
  int device;
};

namespace {

int current_gpu = 0;
std::map<const void*, int> gpu_of_block;
std::vector<std::string> calls;

int gpu_of(const void* address) { return std::prev(gpu_of_block.upper_bound(address))->second; }
cudaError_t noted(const std::string& call, int gpu) {
  calls.push_back(call + " " + std::to_string(gpu));
  return cudaSuccess;
}

cudaError_t allocated(void** data, std::size_t bytes, int gpu) {
  *data = std::calloc(bytes + 1, 1);
  gpu_of_block.erase(gpu_of_block.lower_bound(*data),
                     gpu_of_block.upper_bound(static_cast<char*>(*data) + bytes));
  gpu_of_block.insert({{nullptr, -2}, {*data, gpu}, {static_cast<char*>(*data) + bytes, -2}});
  return cudaSuccess;
}

}  // namespace

// clang-format off
extern "C" {
cudaError_t cudaSetDevice(int device) { current_gpu = device; return cudaSuccess; }
cudaError_t cudaGetDevice(int* device) { *device = current_gpu; return cudaSuccess; }
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr, int) { *value = 1; return cudaSuccess; }
cudaError_t cudaDeviceSynchronize() { return noted("wait", current_gpu); }
cudaError_t cudaStreamCreate(cudaStream_t* stream) { *stream = new CUstream_st{current_gpu}; return cudaSuccess; }
cudaError_t cudaStreamDestroy(cudaStream_t stream) { delete stream; return cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return noted("fence", stream->device); }
cudaError_t cudaMalloc(void** data, std::size_t bytes) { return allocated(data, bytes, current_gpu); }
cudaError_t cudaHostAlloc(void** data, std::size_t bytes, unsigned) { return allocated(data, bytes, -1); }
cudaError_t cudaFree(void* data) { gpu_of_block[data] = -2; std::free(data); return cudaSuccess; }
cudaError_t cudaFreeHost(void* data) { return cudaFree(data); }
cudaError_t cudaMemset(void*, int, std::size_t) { return cudaSuccess; }
cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t) { return "simulated"; }
cudaError_t cudaMemcpy2DAsync(void*, std::size_t, const void*, std::size_t, std::size_t, std::size_t, cudaMemcpyKind, cudaStream_t) { return cudaErrorNotSupported; }
cudaError_t cudaFuncSetAttribute(const void*, cudaFuncAttribute, int bytes) { return bytes > 99'000 ? cudaErrorInvalidValue : noted("allow " + std::to_string(bytes), current_gpu); }
cudaError_t cudaLaunchKernel(const void*, dim3, dim3, void**, std::size_t, cudaStream_t) { return cudaSuccess; }
// clang-format on

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind,
                            cudaStream_t stream) {
  std::memcpy(to, from, bytes);
  return noted("copy", stream->device);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* data) {
  const int gpu = gpu_of(data);
  attributes->type = gpu >= 0 ? cudaMemoryTypeDevice
                              : (gpu == -1 ? cudaMemoryTypeHost : cudaMemoryTypeUnregistered);
  attributes->device = gpu;
  attributes->devicePointer = gpu == current_gpu || gpu == -1 ? const_cast<void*>(data) : nullptr;
  return cudaSuccess;
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

namespace portbench {

// The two kernels. One that touches the other GPU's memory would be an illegal access.
void detail::copy_on_device(const Cuda& exec, const Region& to, const Region& from) {
  EXPECT_THAT((std::array{gpu_of(to.data), gpu_of(from.data)}), testing::Each(exec.device()));
  copy_region(Serial(), to, from);
}

void detail::fill_region(const Cuda& exec, const Region& to, const void* value) {
  if (to.shape.size() == 0) return;
  EXPECT_EQ(gpu_of(to.data), exec.device());
  noted("fill", exec.device());
  fill_region(Serial(), to, value);
}

namespace {

using Matrix = View<double, 2, CudaSpace>;

/// A view on GPU 0, while GPU 1 is the current one.
class TwoGpus : public testing::Test {
 protected:
  const Cuda first{0};
  Matrix x{"x", {2, 3}};
  const Cuda second{1};

  void SetUp() override { calls.clear(); }
  void TearDown() override { EXPECT_EQ(current_gpu, 1); }
};

TEST_F(TwoGpus, ABlockingCallWaitsForTheViewsGpuAndRunsThere) {
  deep_copy(x, 4.0);
  EXPECT_EQ(mirror_with_copy(x)(1, 2), 4);
  resize(x, {3, 3});
  EXPECT_EQ(gpu_of(x.data()), 0);
  EXPECT_THAT(calls, testing::IsSupersetOf({"wait 0", "fill 0", "copy 0"}));
  EXPECT_THAT(calls, testing::Each(testing::AllOf(testing::Ne("fill 1"), testing::Ne("copy 1"))));
}

TEST_F(TwoGpus, ACopyBetweenThemWaitsForBothInAnyLayout) {
  x.data()[1] = 7;
  for (const Layout layout : {Layout::right, Layout::left}) {
    const Matrix y("y", {2, 3}, layout);
    deep_copy(y, x);
    EXPECT_EQ(y.data()[y.stride(1)], 7);
    EXPECT_THAT(calls, testing::IsSupersetOf({"wait 0", "wait 1"}));
  }
}

TEST_F(TwoGpus, PinnedMemoryWaitsForBoth) {
  mirror_with_copy<PinnedSpace>(View<double, 1, PinnedSpace>("pinned", {3}));
  EXPECT_THAT(calls, testing::IsSupersetOf({"wait 0", "wait 1"}));
}

TEST_F(TwoGpus, TheWrongExecutionSpaceIsRefused) {
  EXPECT_THAT([&] { resize(second, x, {3, 3}); },
              testing::ThrowsMessage<InvalidArgument>(
                  "the view lies on GPU 0, and this execution space runs on GPU 1"));
}

TEST_F(TwoGpus, AKernelsLimitOnSharedMemoryOnlyRisesOnEach) {
  static const int kernel = 0;
  const auto launch = [](const Cuda& exec, std::size_t bytes) {
    exec.launch(&kernel, 1, 32, bytes, nullptr);
  };
  launch(first, 60'000);
  EXPECT_THROW(launch(first, 100'000), BackendError);
  launch(first, 50'000);
  launch(second, 50'000);
  EXPECT_THAT(calls, testing::ElementsAre("allow 60000 0", "allow 60000 0", "allow 50000 1"));
}

TEST_F(TwoGpus, AValueWaitsForTheOtherGpusStream) {
  double value = 0;
  deep_copy(second, value, subview(x, 0, 0));
  EXPECT_THAT(calls, testing::ElementsAre("fence 0", "copy 1", "fence 1"));
}

}  // namespace
}  // namespace portbench
