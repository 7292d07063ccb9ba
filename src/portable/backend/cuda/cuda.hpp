#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "portbench/portable/backend/cuda/memory.hpp"
#include "portbench/portable/detail/function_ref.hpp"

// NOLINTBEGIN(readability-identifier-naming): the runtime's own types, without its headers.
struct CUstream_st;
struct CUevent_st;
// NOLINTEND(readability-identifier-naming)

namespace portbench {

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

  /// Where the blocks of a reduction meet. Reductions on one stream take turns with it.
  struct ReductionScratch {
    void* partials;  ///< `max_reduction_blocks` values of up to `max_reduction_bytes`
    unsigned* arrivals;  ///< 0 between kernels
  };
  static constexpr int max_reduction_blocks = 16384;

  /// Makes `device` the calling thread's current one, and opens a new stream on it.
  explicit Cuda(int device = 0);

  static std::string_view name() { return "cuda"; }
  int device() const;
  int multiprocessors() const;
  /// How many threads the GPU keeps resident.
  int concurrency() const;
  std::size_t free_bytes() const;
  CUstream_st* stream() const;
  ReductionScratch reduction_scratch() const;

  void fence() const;
  void copy_bytes(void* to, const void* from, std::size_t bytes) const;
  void receive(void* to, std::size_t bytes, detail::FunctionRef<void(void*)> start) const;

  /// Starts a `__global__` function on the stream. A grid of no blocks is no work.
  void launch(const void* kernel, std::int64_t blocks, int threads, std::size_t shared_bytes,
              void** arguments) const;

 private:
  void activate() const;

  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace portbench
