#pragma once

#include "portbench/kernels/arrays/geometry.hpp"
#include "portbench/kernels/baselines/raw_element.hpp"
#include "portbench/portable/backend/cuda/launch.cuh"
#include "portbench/portable/detail/element.hpp"

// The kernels of a CUDA tutorial: a thread an element, and a grid-stride sum with a tree in shared
// memory.
namespace portbench::kernels {

inline constexpr int raw_threads = 256;

__device__ inline Index raw_thread() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

__device__ inline Index raw_position(const Rows& rows, Index i) {
  if (rows.count == 1) return i;
  return rows.length == 1 ? i * rows.pitch : i / rows.length * rows.pitch + i % rows.length;
}

template <bool InPlace, class Op, class T, std::size_t Count>
__global__ void raw_update_kernel(Rows rows, Index elements, Op op, T* out,
                                  std::array<const T*, Count> in) {
  const Index i = raw_thread();
  if (i < elements) raw_assign<InPlace>(detail::resolve(op), out, in, raw_position(rows, i));
}

template <bool InPlace, class Op, class T, std::size_t Count>
void raw_update(const Cuda& exec, const Rows& rows, const Op& op, T* out,
                const std::array<const T*, Count>& in) {
  detail::launch(exec, raw_update_kernel<InPlace, Op, T, Count>,
                 detail::divide_up(rows.elements(), raw_threads), raw_threads, rows,
                 rows.elements(), op, out, in);
}

template <class T, std::size_t Count>
__global__ void raw_dot_kernel(Rows rows, Index elements, std::array<const T*, Count> in,
                               double* result) {
  __shared__ double sums[raw_threads];
  double sum = 0;
  for (Index i = raw_thread(); i < elements; i += Index{gridDim.x} * raw_threads) {
    sum += raw_product(in, raw_position(rows, i));
  }
  sums[threadIdx.x] = sum;
  for (unsigned half = raw_threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(result, sums[0]);
}

template <class T, std::size_t Count>
void raw_dot(const Cuda& exec, const Rows& rows, const std::array<const T*, Count>& in,
             double* result) {
  detail::check_cuda(cudaMemsetAsync(result, 0, sizeof(double), exec.stream()), "zeroing a sum");
  const Index blocks = std::min<Index>(detail::divide_up(rows.elements(), raw_threads),
                                       exec.concurrency() / raw_threads);
  detail::launch(exec, raw_dot_kernel<T, Count>, blocks, raw_threads, rows, rows.elements(), in,
                 result);
}

template <class Body>
__global__ void raw_for_kernel(Index count, Body body) {
  if (raw_thread() < count) body(raw_thread());
}

template <class Body>
void raw_for(const Cuda& exec, Index count, const Body& body) {
  detail::launch(exec, raw_for_kernel<Body>, detail::divide_up(count, raw_threads), raw_threads,
                 count, body);
}

template <class Body>
__global__ void raw_grid_kernel(int nx, int ny, Body body) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x < nx && y < ny) body(x, y, blockIdx.z);
}

inline constexpr Index raw_block_x = 64;
inline constexpr Index raw_block_y = 4;

inline std::string raw_grid_obstacle(const std::array<Index, 3>& counts) {
  const bool fits =
      counts[0] < INT32_MAX / 2 && counts[1] <= 65535 * raw_block_y && counts[2] <= 65535;
  return fits ? "" : "these extents do not fit the grid of a plain kernel";
}

/// Calls `body(x, y, z)` from a grid of three dimensions.
template <class Body>
void raw_grid(const Cuda& exec, const std::array<Index, 3>& counts, const Body& body) {
  if (std::ranges::min(counts) == 0) return;
  const dim3 blocks(detail::divide_up(counts[0], raw_block_x),
                    detail::divide_up(counts[1], raw_block_y), counts[2]);
  raw_grid_kernel<<<blocks, dim3(raw_block_x, raw_block_y), 0, exec.stream()>>>(
      static_cast<int>(counts[0]), static_cast<int>(counts[1]), body);
  detail::check_cuda(cudaGetLastError(), "launching a kernel");
}

PORTBENCH_FUNCTION Index running_thread() {
#ifdef __CUDA_ARCH__
  return raw_thread();
#else
  return 0;
#endif
}

template <class T>
PORTBENCH_FUNCTION void raw_atomic_add([[maybe_unused]] T* address, [[maybe_unused]] T amount) {
#ifdef __CUDA_ARCH__
  atomicAdd(address, amount);
#endif
}

PORTBENCH_FUNCTION Index raw_fetch_increment([[maybe_unused]] Index* counter) {
#ifdef __CUDA_ARCH__
  return static_cast<Index>(atomicAdd(reinterpret_cast<unsigned long long*>(counter), 1));
#else
  return 0;
#endif
}

template <class Statement>
__global__ void raw_once_kernel(Statement statement) {
  statement();
}

template <class Statement>
void raw_once(const Cuda& exec, const Statement& statement) {
  detail::launch(exec, raw_once_kernel<Statement>, 1, 1, statement);
}

}  // namespace portbench::kernels
