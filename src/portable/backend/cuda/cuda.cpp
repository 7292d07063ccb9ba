#include "portbench/portable/backend/cuda/cuda.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <exception>
#include <map>
#include <mutex>

#include "portbench/portable/backend/cuda/status.hpp"
#include "portbench/portable/backend/cuda/streams.hpp"
#include "portbench/portable/detail/started_work.hpp"
#include "portbench/portable/reducers.hpp"
#include "portbench/portable/view.hpp"

namespace portbench {

using detail::check_cuda;

namespace {

/// A kernel's limit only rises, since another thread or a recording may rely on it.
void allow_shared_bytes(int device, const void* kernel, std::size_t bytes) {
  static std::mutex mutex;
  static std::map<std::pair<int, const void*>, int> limits;
  const std::scoped_lock lock(mutex);
  int& limit = limits[{device, kernel}];
  const int wanted = std::max(limit, static_cast<int>(std::min<std::size_t>(bytes, INT_MAX)));
  check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, wanted),
             "asking for that much scratch memory");
  limit = wanted;
}

}  // namespace

struct Cuda::State {
  int device = 0;
  int multiprocessors = 0;
  int threads_each = 0;
  std::shared_ptr<detail::Stream> stream;
  View<std::byte, 1, CudaSpace> scratch{"reduction scratch", {reduction_scratch_bytes}};
  std::mutex scratch_mutex;
  View<std::byte, 1, PinnedSpace> result{"reduction result", {max_reduction_bytes}};
  std::mutex result_mutex;
};

namespace {

std::shared_ptr<CUevent_st> make_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreate(&event), "creating an event");
  return {event, cudaEventDestroy};
}

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, which, device), "reading the GPU's properties");
  return value;
}

}  // namespace

Cuda::Cuda(int device) : Cuda(device, Quiet{}) { announce(); }

Cuda::Cuda(int device, Quiet /*tag*/) {
  check_cuda(cudaSetDevice(device), "choosing the GPU");
  state_ = std::make_shared<State>();
  state_->device = device;
  state_->multiprocessors = attribute(cudaDevAttrMultiProcessorCount, device);
  state_->threads_each = attribute(cudaDevAttrMaxThreadsPerMultiProcessor, device);
  state_->stream = std::make_shared<detail::Stream>(device);
  // The new stream starts after the work that the others have, such as a vector's own fills.
  wait_for_others();
}

void Cuda::announce() const { detail::announce(state_->stream); }

void Cuda::wait_for_others() const {
  for (const auto& other : detail::other_streams(*state_->stream)) other->wait();
}

bool Cuda::is_alone() const { return detail::other_streams(*state_->stream).empty(); }

int Cuda::device() const { return state_->device; }
int Cuda::multiprocessors() const { return state_->multiprocessors; }
int Cuda::concurrency() const { return state_->multiprocessors * state_->threads_each; }

CUstream_st* Cuda::stream() const {
  // Whoever asks for it may launch a kernel on it.
  if (detail::StartedWork::Unnoted::alive == 0) detail::StartedWork::note();
  return state_->stream->get();
}

void Cuda::with_reduction_scratch(detail::FunctionRef<void(void*)> start) const {
  const std::scoped_lock lock(state_->scratch_mutex);
  start(state_->scratch.data());
}

void Cuda::activate() const {
  int current = 0;
  check_cuda(cudaGetDevice(&current), "choosing the GPU");
  if (current != device()) check_cuda(cudaSetDevice(device()), "choosing the GPU");
}

void Cuda::launch(const void* kernel, std::int64_t blocks, int threads, std::size_t shared_bytes,
                  void** arguments) const {
  if (blocks == 0) return;
  if (blocks > INT_MAX) throw BackendError("the loop needs more blocks than one CUDA grid holds");
  activate();
  constexpr std::size_t default_shared_bytes = std::size_t{48} << 10U;
  if (shared_bytes > default_shared_bytes) allow_shared_bytes(device(), kernel, shared_bytes);
  check_cuda(cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(blocks)), dim3(threads), arguments,
                              shared_bytes, stream()),
             "launching a kernel");
}

std::size_t Cuda::free_bytes() const {
  activate();
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "asking for free memory");
  return free;
}

void Cuda::fence() const {
  check_cuda(cudaStreamSynchronize(state_->stream->get()), "running a kernel");
}

void Cuda::copy_bytes(void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying memory");
}

void Cuda::copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                     std::size_t row_bytes, std::size_t count) const {
  if (row_bytes == 0 || count == 0) return;
  if (std::max(to_pitch, from_pitch) <= INT_MAX) {
    check_cuda(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, count,
                                 cudaMemcpyDefault, stream()),
               "copying memory");
    return;
  }
  for (std::size_t row = 0; row < count; ++row) {  // the copy engine takes no such pitch
    copy_bytes(static_cast<char*>(to) + row * to_pitch,
               static_cast<const char*>(from) + row * from_pitch, row_bytes);
  }
}

void Cuda::receive(void* to, std::size_t bytes, detail::FunctionRef<void(void*)> start) const {
  const std::scoped_lock lock(state_->result_mutex);
  start(state_->result.data());
  fence();
  std::memcpy(to, state_->result.data(), bytes);
}

Recording Cuda::record(std::function<void()> work) const {
  activate();
  const detail::Stream::Recorder recorder(*state_->stream);
  check_cuda(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal),
             "starting a recording");
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  cudaGraph_t captured = nullptr;
  if (cudaStreamEndCapture(stream(), &captured) != cudaSuccess) {
    cudaGetLastError();  // so that the next launch does not report it again
    throw BackendError(
        "recorded work must not wait for the GPU, read a result, or allocate a view");
  }
  const std::shared_ptr<CUgraph_st> graph(captured, cudaGraphDestroy);
  if (failure) std::rethrow_exception(failure);

  cudaGraphExec_t ready = nullptr;
  check_cuda(cudaGraphInstantiateWithFlags(&ready, captured, 0), "finishing a recording");
  return Recording([exec = *this, work = std::move(work),
                    replay = std::shared_ptr<CUgraphExec_st>(ready, cudaGraphExecDestroy)] {
    exec.activate();
    exec.with_reduction_scratch([&](void* /*scratch*/) {
      check_cuda(cudaGraphLaunch(replay.get(), exec.stream()), "replaying a recording");
    });
  });
}

Cuda::Timer::Timer(const Cuda& exec) : stream_(exec.state_->stream, exec.stream()) {
  exec.activate();
  start_ = make_event();
  stop_ = make_event();
}

void Cuda::Timer::start() {
  check_cuda(cudaEventRecord(start_.get(), stream_.get()), "starting a timer");
}

double Cuda::Timer::elapsed_seconds() const {
  check_cuda(cudaEventRecord(stop_.get(), stream_.get()), "stopping a timer");
  check_cuda(cudaEventSynchronize(stop_.get()), "running a kernel");
  float milliseconds = 0;
  check_cuda(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "reading a timer");
  return static_cast<double>(milliseconds) / 1e3;
}

}  // namespace portbench
