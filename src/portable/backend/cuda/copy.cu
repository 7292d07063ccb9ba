#include "portbench/portable/backend/cuda/copy.hpp"
#include "portbench/portable/backend/cuda/transform.cuh"
#include "portbench/portable/detail/word_loops.hpp"

namespace portbench::detail {
namespace {

constexpr int tile_side = 64;
constexpr int tile_threads = 512;

/// Tiles go through the grid in stripes this many wide. A tile's edges cut through cache lines, and
/// its neighbours on all four sides should run while those lines are still in the cache. On an
/// H200, 128 was the best over ranks 2 to 7.
constexpr Index stripe_tiles = 128;

/// Each row of the destination shifts its part of a tile to its next 32-byte sector, so that no
/// sector is written in two parts. That gained up to 9% on an H200, for a few more rows read.
template <class T>
constexpr int sector_elements = sizeof(T) >= 4 ? 32 / sizeof(T) : 1;

using Offsets = StridedOffsets<std::uint64_t, 2>;

/// Reads a tile along the source's rows, and writes it along the destination's.
template <class T>
__global__ void __launch_bounds__(tile_threads)
    transpose_kernel(const __grid_constant__ Offsets written, const __grid_constant__ Offsets read,
                     unsigned tiles_written, unsigned tiles_read, T* output, const T* input) {
  constexpr int rows = tile_side + sector_elements<T> - 1;
  __shared__ T tile[rows][tile_side + 1];  // the extra column spreads a column over the banks
  __shared__ Offsets::Offsets of_written[rows];
  __shared__ Offsets::Offsets of_read[tile_side];

  const unsigned stripe_first =
      blockIdx.x / (stripe_tiles * std::uint64_t{tiles_read}) * stripe_tiles;
  const unsigned within = blockIdx.x - stripe_first * tiles_read;
  const unsigned width = std::min<unsigned>(stripe_tiles, tiles_written - stripe_first);
  const std::uint64_t first_written = std::uint64_t{stripe_first + within % width} * tile_side;
  const std::uint64_t first_read = std::uint64_t{within / width} * tile_side;
  const auto count_written =
      static_cast<unsigned>(std::min<std::uint64_t>(rows, written.size - first_written));
  const auto count_read =
      static_cast<unsigned>(std::min<std::uint64_t>(tile_side, read.size - first_read));

  const unsigned lane = threadIdx.x % tile_side;
  const unsigned group = threadIdx.x / tile_side;
  if (threadIdx.x < rows)
    of_written[threadIdx.x] = written.at<1>(first_written + threadIdx.x, 0)[0];
  if (group == 2) of_read[lane] = read.at<1>(first_read + lane, 0)[0];
  __syncthreads();

  constexpr int groups = tile_threads / tile_side;
  constexpr int loads = (rows + groups - 1) / groups;
  T values[loads] = {};
  const std::uint64_t from = of_read[lane][1];
#pragma unroll
  for (int n = 0; n < loads; ++n) {
    const unsigned row = group + n * groups;
    if (lane < count_read && row < count_written) values[n] = input[from + of_written[row][1]];
  }
#pragma unroll
  for (int n = 0; n < loads; ++n) {
    if (group + n * groups < rows) tile[group + n * groups][lane] = values[n];
  }
  __syncthreads();

  const std::uint64_t step = of_written[1][0] - of_written[0][0];
#pragma unroll
  for (int n = 0; n < tile_side / groups; ++n) {
    const unsigned row = group + n * groups;
    if (row >= count_read) continue;
    T* const to = output + of_written[0][0] + of_read[row][0];
    const auto shift = static_cast<unsigned>(-reinterpret_cast<std::uintptr_t>(to) / sizeof(T) %
                                             sector_elements<T>);
    if (shift + lane < count_written) to[(shift + lane) * step] = tile[shift + lane][row];
    if (first_written == 0 && lane < shift) to[lane * step] = tile[lane][row];
  }
}

template <class T>
void transpose(const Cuda& exec, const Tiling& tiling, T* output, const T* input) {
  const Index tiles_written = divide_up(tiling.written.size, tile_side);
  const Index tiles_read = divide_up(tiling.read.size, tile_side);
  launch(exec, transpose_kernel<T>, tiles_written * tiles_read, tile_threads,
         Offsets(tiling.written), Offsets(tiling.read), static_cast<unsigned>(tiles_written),
         static_cast<unsigned>(tiles_read), output, input);
}

}  // namespace

void copy_on_device(const Cuda& exec, const Region& to, const Region& from) {
  copy_words(exec, to, from, [&](const auto&... arguments) { transpose(exec, arguments...); });
}

void fill_region(const Cuda& exec, const Region& to, const void* value) {
  fill_words(exec, to, value);
}

}  // namespace portbench::detail
