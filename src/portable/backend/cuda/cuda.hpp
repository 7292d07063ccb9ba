#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "portbench/portable/backend/cuda/memory.hpp"
#include "portbench/portable/config.hpp"
#include "portbench/portable/detail/function_ref.hpp"
#include "portbench/portable/recording.hpp"

// NOLINTBEGIN(readability-identifier-naming): the runtime's own types, without its headers.
struct CUstream_st;
struct CUevent_st;
// NOLINTEND(readability-identifier-naming)

namespace portbench {
namespace detail {
inline constexpr int warp_lanes = 32;
}

/// A stream on one GPU, shared by its copies. Any compiler can hold one; loops on it need nvcc.
class Cuda {
 public:
  using memory_space = CudaSpace;
  using staging_space = PinnedSpace;

  template <class Space>
  static constexpr bool can_access = Space::device_accessible;

  /// Times the stream's work with events, which resolve about half a microsecond.
  class Timer {
   public:
    explicit Timer(const Cuda& exec);
    void start();
    double elapsed_seconds() const;

   private:
    std::shared_ptr<CUstream_st> stream_;
    std::shared_ptr<CUevent_st> start_;
    std::shared_ptr<CUevent_st> stop_;
  };

  /// Room for the totals of 2^18 blocks, which is a block for each piece of a dot of 2^30 doubles.
  static constexpr std::size_t reduction_scratch_bytes = (std::size_t{2} << 20U) + alignment_bytes;

  /// Makes `device` the calling thread's current one, and opens a new stream on it.
  explicit Cuda(int device = 0);

  /// Waits for all work on the current device, and gives a stream there that the process shares.
  static Cuda idle();

  /// For a blocking operation on data at these addresses. It waits for all GPUs that are in use,
  /// and chooses the one that holds the first. At its end, the device that was
  /// current is so again.
  class Visit;

  static std::string_view name() { return "cuda"; }
  int device() const;
  int multiprocessors() const;
  /// How many threads the GPU keeps resident.
  int concurrency() const;
  std::size_t free_bytes() const;
  CUstream_st* stream() const;

  void fence() const;
  /// Waits for all other execution spaces. Without any it costs no call to CUDA.
  void wait_for_others() const;
  bool is_alone() const;
  /// The GPU that holds these data, if this one cannot reach them.
  std::optional<int> foreign_device(const void* data) const;
  /// Throws InvalidArgument in that case.
  void require_reach(const void* data) const;

  void copy_bytes(void* to, const void* from, std::size_t bytes) const;
  /// `count` rows of `row_bytes` each, whose starts are a pitch apart.
  void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                 std::size_t row_bytes, std::size_t count) const;
  void receive(void* to, std::size_t bytes, detail::FunctionRef<void(void*)> start) const;

  /// Keeps the kernels and copies that `work()` starts on this stream as a CUDA graph, and runs
  /// none of them. Throws BackendError if `work` waits for the GPU.
  Recording record(std::function<void()> work) const;

  /// Starts a `__global__` function on the stream. A grid of no blocks is no work.
  void launch(const void* kernel, std::int64_t blocks, int threads, std::size_t shared_bytes,
              void** arguments) const;

  /// `start(scratch)` launches the kernels of one reduction, with no other one in between.
  void with_reduction_scratch(detail::FunctionRef<void(void*)> start) const;

  /// Makes this stream's device the current one.
  void activate() const;

 private:
  struct State;
  /// The others do not wait for such a stream, since each of its users does.
  struct Quiet {};

  Cuda(int device, Quiet /*tag*/);
  static Cuda shared_on(int device);
  void announce() const;

  std::shared_ptr<State> state_;
};

class Cuda::Visit {
 public:
  explicit Visit(std::span<const void* const> data);
  const Cuda& exec() const { return exec_; }

 private:
  struct Restorer {
    Restorer();
    Restorer(const Restorer&) = delete;
    Restorer& operator=(const Restorer&) = delete;
    ~Restorer();
    int device;
  };

  static int wait_for(std::span<const void* const> data, int current);

  Restorer before_;
  Cuda exec_;
};

}  // namespace portbench
