#pragma once

#include "portbench/portable/backend/cuda/grid_reduce.cuh"
#include "portbench/portable/backend/cuda/packs.cuh"
#include "portbench/portable/detail/scan_job.hpp"

// A scan in one pass, by Merrill and Garland's decoupled look-back. Each block publishes the total
// of its tile, joins those of the tiles before it until it meets one that knows its whole prefix,
// and then publishes its own.
namespace portbench::detail {

/// What a tile has published. Its state and its value travel in one 16-byte access.
template <class T>
struct TileStatus {
  enum State : unsigned long long { nothing, own_total, whole_prefix };

  unsigned long long state;
  unsigned long long bits;

  __device__ T value() const {
    T result;
    memcpy(&result, &bits, sizeof(T));
    return result;
  }

  __device__ static void publish(TileStatus* to, State state, T value) {
    unsigned long long bits = 0;
    memcpy(&bits, &value, sizeof(T));
    asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %2};" ::"l"(to), "l"(0ULL + state), "l"(bits)
                 : "memory");
  }

  __device__ static TileStatus read(const TileStatus* from) {
    TileStatus seen;
    asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];"
                 : "=l"(seen.state), "=l"(seen.bits)
                 : "l"(from)
                 : "memory");
    return seen;
  }
};

template <class T, class Shuffle>
__device__ T shuffled(const T& value, const Shuffle& shuffle) {
  auto moved = Words<T>::of(value);
  for (unsigned& word : moved.words) word = shuffle(word);
  return moved.value();
}

template <class T>
__device__ T of_lane(const T& value, int lane) {
  return shuffled(value, [lane](unsigned word) { return __shfl_sync(~0U, word, lane); });
}

template <class T>
__device__ T of_lane_below(const T& value, int distance) {
  return shuffled(value, [distance](unsigned word) { return __shfl_up_sync(~0U, word, distance); });
}

/// Each lane gets the join of the values up to its own.
template <class T, class R>
__device__ T scan_warp(T value, const R& reducer) {
  const int lane = static_cast<int>(threadIdx.x) % warp_lanes;
#pragma unroll
  for (int distance = 1; distance < warp_lanes; distance *= 2) {
    const T below = of_lane_below(value, distance);
    if (lane >= distance) value = reducer.join(below, value);
  }
  return value;
}

/// For a block's first warp: the join of all tiles before this one. `tiles[-1]` holds what came
/// before the grid.
template <class T, class R>
__device__ T look_back(TileStatus<T>* tiles, T own_total, bool continues, const R& reducer) {
  using Status = TileStatus<T>;
  const int lane = static_cast<int>(threadIdx.x);
  const auto tile = static_cast<int>(blockIdx.x);
  if (lane == 0) Status::publish(tiles + tile, Status::own_total, own_total);
  T before = reducer.identity();
  for (int nearest = tile - 1;; nearest -= warp_lanes) {
    const bool exists = nearest - lane >= (continues ? -1 : 0);
    Status seen{Status::whole_prefix, 0};
    unsigned whole = 0;
    // Only the tiles up to the nearest whole prefix are needed.
    for (unsigned missing = 1; missing != 0;) {
      if (exists) seen = Status::read(tiles + (nearest - lane));
      whole = __ballot_sync(~0U, seen.state == Status::whole_prefix);
      missing = __ballot_sync(~0U, seen.state == Status::nothing) & (whole ^ (whole - 1));
    }
    const bool counts = exists && ((whole ^ (whole - 1)) >> lane & 1U) != 0;
    before = reducer.join(before, reduce_warp(counts ? seen.value() : reducer.identity(), reducer));
    if (whole != 0) break;
  }
  if (lane == 0)
    Status::publish(tiles + tile, Status::whole_prefix, reducer.join(before, own_total));
  return of_lane(before, 0);
}

/// A thread holds `Rows` packs in its registers. A warp's part of the tile is contiguous, and each
/// row of it is one coalesced load.
template <int Threads, int Rows, int Blocks>
struct ScanShape {
  static constexpr int threads = Threads;
  static constexpr int rows = Rows;
  static constexpr int blocks = std::min(Blocks, resident_threads / Threads);

  template <class T>
  static constexpr int width = Packable<T> ? std::min<int>(pack_bytes / sizeof(T), 4) : 1;
  template <class T>
  static constexpr Index tile = Index{Threads} * Rows * width<T>;
};

template <class T, class R>
__device__ __forceinline__ T input_or_identity(const ScanJob<T>& job, Index i, const R& reducer) {
  return i < job.count ? job.input[i * job.input_stride] : reducer.identity();
}

template <class T>
__device__ __forceinline__ void store_if_inside(const ScanJob<T>& job, Index i, const T& value) {
  if (i < job.count) job.output[i * job.output_stride] = value;
}

template <class Shape, class T, class R>
__global__ void __launch_bounds__(Shape::threads, Shape::blocks)
    scan_kernel(ScanJob<T> job, bool is_packed, bool continues, TileStatus<T>* tiles, R reducer) {
  constexpr int width = Shape::template width<T>;
  constexpr int row = width * warp_lanes;
  struct alignas(width == 1 ? alignof(T) : width * sizeof(T)) Run {
    T values[width];
  };
  const int lane = static_cast<int>(threadIdx.x) % warp_lanes;
  const int warp = static_cast<int>(threadIdx.x) / warp_lanes;
  const Index start = blockIdx.x * Shape::template tile<T>;
  const Index first = start + warp * row * Shape::rows + lane * width;
  const bool is_whole = is_packed && start + Shape::template tile<T> <= job.count;

  Run runs[Shape::rows];
  if (is_whole) {
#pragma unroll
    for (int r = 0; r < Shape::rows; ++r)
      runs[r] = *reinterpret_cast<const Run*>(job.input + first + r * row);
  } else {
#pragma unroll
    for (int n = 0; n < Shape::rows * width; ++n) {
      const Index i = first + n / width * row + n % width;
      runs[n / width].values[n % width] = input_or_identity(job, i, reducer);
    }
  }

  // The totals come first, so that the tiles behind this one need not wait for its scan.
  T total = reducer.identity();
#pragma unroll
  for (int n = 0; n < Shape::rows * width; ++n)
    total = reducer.join(total, runs[n / width].values[n % width]);
  total = reduce_warp(total, reducer);
  __shared__ Words<T> of_warp[warp_lanes];
  if (lane == 0) of_warp[warp] = Words<T>::of(total);
  __syncthreads();
  if (warp == 0) {
    const T up_to = scan_warp(
        lane < Shape::threads / warp_lanes ? of_warp[lane].value() : reducer.identity(), reducer);
    const T before = look_back(tiles, of_lane(up_to, warp_lanes - 1), continues, reducer);
    const T below = of_lane_below(up_to, 1);
    of_warp[lane] = Words<T>::of(lane == 0 ? before : reducer.join(before, below));
  }
  __syncthreads();

  T before = of_warp[warp].value();
#pragma unroll
  for (int r = 0; r < Shape::rows; ++r) {
    Run& run = runs[r];
#pragma unroll
    for (int k = 1; k < width; ++k) run.values[k] = reducer.join(run.values[k - 1], run.values[k]);
    const T up_to = reducer.join(before, scan_warp(run.values[width - 1], reducer));
    const T below = of_lane_below(up_to, 1);
    T last = lane == 0 ? before : below;
    const T base = last;
#pragma unroll
    for (int k = 0; k < width; ++k) {
      const T next = reducer.join(base, run.values[k]);
      run.values[k] = job.is_inclusive ? next : last;
      last = next;
    }
    before = of_lane(up_to, warp_lanes - 1);
    if (is_whole) {
      *reinterpret_cast<Run*>(job.output + first + r * row) = run;
      continue;
    }
#pragma unroll
    for (int k = 0; k < width; ++k) store_if_inside(job, first + r * row + k, run.values[k]);
  }
}

/// The best of nine on an H200, whose speeds differed by a tenth.
using TunedScanShape = ScanShape<256, 14, 3>;

/// An array with more tiles than the scratch memory holds takes several grids.
template <class T, class R, class Shape = TunedScanShape>
void scan(const Cuda& exec, ScanJob<T> job, const R& reducer, Shape /*shape*/ = {}) {
  using Status = TileStatus<T>;
  constexpr Index tile = Shape::template tile<T>;
  constexpr Index most_tiles = (Cuda::reduction_scratch_bytes - alignment_bytes) / sizeof(Status);
  const auto is_packed = [](const T* data, Index stride) {
    return stride == 1 && reinterpret_cast<std::uintptr_t>(data) % pack_bytes == 0;
  };
  exec.with_reduction_scratch([&](void* scratch) {
    auto* const tiles =
        reinterpret_cast<Status*>(static_cast<std::byte*>(scratch) + alignment_bytes);
    for (bool continues = false;; continues = true) {
      const Index blocks = std::min(divide_up(job.count, tile), most_tiles);
      check_cuda(cudaMemsetAsync(tiles, 0, blocks * sizeof(Status), exec.stream()),
                 "starting a scan");
      launch(exec, scan_kernel<Shape, T, R>, blocks, Shape::threads, job,
             is_packed(job.input, job.input_stride) && is_packed(job.output, job.output_stride),
             continues, tiles, reducer);
      job.count -= blocks * tile;
      if (job.count <= 0) return;
      exec.copy_bytes(tiles - 1, tiles + blocks - 1, sizeof(Status));
      job.input += blocks * tile * job.input_stride;
      job.output += blocks * tile * job.output_stride;
    }
  });
}

}  // namespace portbench::detail
