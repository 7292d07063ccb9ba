#pragma once

#include "portbench/portable/backend/cuda/tiles.cuh"
#include "portbench/portable/detail/boxing.hpp"

// The tiled copy for elements of 1 and 2 bytes. One load and one store for each would be more than
// a GPU can issue. So they move as aligned 32-bit words, and small squares are transposed in
// registers.
namespace portbench::detail {

template <class T>
struct NarrowTile {
  static constexpr int width = 4 / sizeof(T);  ///< of a word, and of a square
  static constexpr int warps = 12;
  static constexpr int squares = 6;  ///< that a thread reads
  static constexpr int halo = sector_bytes / sizeof(T);
  static constexpr int most_rows = warps * squares * width - halo;
  static constexpr int most_columns = warp_lanes * width;

  /// Columns that a tile can take. A row that starts inside a word needs one lane more.
  static Index columns_for(const Matrix& matrix, const T* input) {
    auto starts = static_cast<Index>(reinterpret_cast<std::uintptr_t>(input) / sizeof(T));
    for (const Walk* side : {&matrix.written, &matrix.read}) {
      for (int d = 0; d < side->rank; ++d)
        starts |= side->strides[1][d] >= matrix.read_run ? side->strides[1][d] : 0;
    }
    return even_part(matrix.read_run, most_columns - (starts % width == 0 ? 0 : width), width);
  }

  /// Tiles do not reach from one run of columns into the next.
  static Tiling tiling_for(const Matrix& matrix, const T* input) {
    const Index rows = even_part(matrix.written.size + halo - 1, most_rows, halo);
    const Index columns = columns_for(matrix, input);
    const Index across = matrix.read.size / matrix.read_run * divide_up(matrix.read_run, columns);
    return Tiling::of(rows, columns, halo, divide_up(matrix.written.size + halo - 1, rows), across);
  }

  /// The share of a tile's room that it uses.
  static double fill(const Matrix& matrix, const Tiling& tiling) {
    return static_cast<double>(matrix.written.size * matrix.read.size) /
           static_cast<double>(tiling.count() * most_rows * most_columns);
  }

  __device__ static void transpose(std::uint32_t (&words)[width]) {
    const auto exchange = [&](int a, int b, unsigned low, unsigned high) {
      const std::uint32_t first = words[a];
      words[a] = __byte_perm(first, words[b], low);
      words[b] = __byte_perm(first, words[b], high);
    };
#pragma unroll
    for (int k = 0; k < width / 2; ++k) exchange(k, k + width / 2, 0x5410, 0x7632);
    if constexpr (width == 4) {
      exchange(0, 1, 0x6240, 0x7351);
      exchange(2, 3, 0x6240, 0x7351);
    }
  }

  Index row_from[most_rows + halo];
  Index column_to[most_columns];
  std::uint32_t words[width][warp_lanes][warps * squares + 1];  ///< a column in each row
};

/// Reads only aligned words that hold an element of the source.
template <class T>
__device__ void read_narrow_tile(NarrowTile<T>& tile, const T* corner, int row_begin, int row_end,
                                 int columns) {
  using Tile = NarrowTile<T>;
  const int lane = threadIdx.x % warp_lanes;
  const int warp = threadIdx.x / warp_lanes;
  const auto row_of = [&](int n, int k) { return (warp + n * Tile::warps) * Tile::width + k; };
  const auto start_of = [&](int row) {
    return reinterpret_cast<std::uintptr_t>(corner + tile.row_from[row]);
  };
  std::uint32_t words[Tile::squares][Tile::width] = {};
  std::uint32_t shifts[Tile::squares] = {};  // a byte for each row
#pragma unroll
  for (int n = 0; n < Tile::squares; ++n) {
    if (row_of(n, 0) < row_begin || row_of(n, 0) >= row_end) continue;
#pragma unroll
    for (int k = 0; k < Tile::width; ++k) {
      const std::uintptr_t start = start_of(row_of(n, k));
      const int shift = start % 4;
      shifts[n] |= shift << (8 * k + 3);
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      const auto* const first = reinterpret_cast<const std::uint32_t*>(start - shift);
      if (4 * lane < shift + columns * int{sizeof(T)}) words[n][k] = __ldg(first + lane);
    }
  }
#pragma unroll
  for (int n = 0; n < Tile::squares; ++n) {
    if (shifts[n] != 0) {
#pragma unroll
      for (int k = 0; k < Tile::width; ++k) {
        const std::uint32_t next = __shfl_down_sync(~0U, words[n][k], 1);
        words[n][k] = __funnelshift_r(words[n][k], next, shifts[n] >> (8 * k));
      }
    }
    Tile::transpose(words[n]);
#pragma unroll
    for (int k = 0; k < Tile::width; ++k) tile.words[k][lane][warp + n * Tile::warps] = words[n][k];
  }
}

template <class T>
__device__ void write_narrow_tile(const NarrowTile<T>& tile, T* output, int rows, int row_begin,
                                  int row_end, int columns) {
  using Tile = NarrowTile<T>;
  const int lane = threadIdx.x % warp_lanes;
#pragma unroll 2
  for (int column = threadIdx.x / warp_lanes; column < columns; column += Tile::warps) {
    T* const to = output + tile.column_to[column];
    const std::uint32_t* const words = tile.words[column % Tile::width][column / Tile::width];
    const int first = Tile::halo - reinterpret_cast<std::uintptr_t>(to) % sector_bytes / sizeof(T);
#pragma unroll
    for (int part = 0; part < Tile::most_rows; part += Tile::most_columns) {
      const int own = part + lane * Tile::width;
      if (own >= rows) break;
      const int row = first + own;
      const std::uint32_t* const pair = words + static_cast<unsigned>(row) / Tile::width;
      const std::uint32_t word = __funnelshift_r(pair[0], pair[1], 8 * sizeof(T) * first);
      if (row >= row_begin && row + Tile::width <= row_end) {
        *reinterpret_cast<std::uint32_t*>(to + row) = word;
        continue;
      }
#pragma unroll 1
      for (int k = max(row_begin - row, 0); k < min(row_end - row, Tile::width); ++k)
        to[row + k] = static_cast<T>(word >> (8 * sizeof(T) * k));
    }
  }
}

template <class T>
__global__ void __launch_bounds__(NarrowTile<T>::warps* warp_lanes,
                                  resident_blocks(NarrowTile<T>::warps* warp_lanes, 3))
    copy_narrow_tiles_kernel(const __grid_constant__ TileLoops loops, Index read_run,
                             Divider<std::uint32_t> tiles_a_run, T* output, const T* input) {
  __shared__ NarrowTile<T> tile;
  const Tiling& tiling = loops.tiling;
  uint2 place = loops.place_of<2>(blockIdx.x);
  const Index in_run = Index{tiles_a_run.split(place.y)} * tiling.columns;
  const Index first_column = place.y * read_run + in_run;
  const Index first_row = Index{place.x} * tiling.rows - tiling.halo;
  const int thread = static_cast<int>(threadIdx.x);
  const int row_begin = place.x == 0 ? tiling.halo : 0;
  const int row_end = std::min<Index>(tiling.rows + tiling.halo, loops.written.size - first_row);
  const int columns = std::min<Index>(tiling.columns, read_run - in_run);

  // The rows of a square that lie past the matrix read its last row again.
  const Index corner = loops.read.at<1>(first_column, 0)[0][1];
  if (thread < static_cast<int>(tiling.rows + tiling.halo))
    tile.row_from[thread] = loops.written.at<1>(first_row + min(thread, row_end - 1), 0)[0][1];
  if (const int column = blockDim.x - 1 - thread; column < columns)
    tile.column_to[column] = loops.read.at<1>(first_column + column, 0)[0][0] + first_row;
  __syncthreads();
  read_narrow_tile(tile, input + corner, row_begin, row_end, columns);
  __syncthreads();
  write_narrow_tile(tile, output, tiling.rows, row_begin, row_end, columns);
}

template <class T>
void copy_narrow_tiles(const Cuda& exec, const Matrix& matrix, const Tiling& tiling, T* output,
                       const T* input) {
  const auto tiles_a_run = static_cast<std::uint32_t>(divide_up(matrix.read_run, tiling.columns));
  launch(exec, copy_narrow_tiles_kernel<T>, tiling.count(), NarrowTile<T>::warps * warp_lanes,
         TileLoops(matrix, tiling), matrix.read_run, Divider(tiles_a_run), output, input);
}

}  // namespace portbench::detail
