#pragma once

#include <cuda_pipeline_primitives.h>

#include "portbench/portable/backend/cuda/launch.cuh"
#include "portbench/portable/backend/cuda/offsets.cuh"
#include "portbench/portable/backend/cuda/tiling.hpp"

// A block reads a tile of the crossing operand along its rows, and uses it along its columns.
namespace portbench::detail {

template <class T>
concept Tileable = (sizeof(T) == 4 || sizeof(T) == 8) && sizeof(T) == alignof(T);

inline constexpr int tile_threads = 512;

/// Elements that a thread takes: 64 bytes, and one for the halo.
template <class T>
inline constexpr int tile_batch = 64 / sizeof(T) + 1;

/// A `Matrix` and its `Tiling` as a kernel reads them.
struct TileLoops {
  TileLoops(const Matrix& matrix, const Tiling& its_tiling)
      : written(matrix.written),
        read(matrix.read),
        tiling(its_tiling),
        step(matrix.written.strides[0][0]),
        crossing(matrix.crossing) {}

  /// The place of a tile along a column, and across the columns.
  ///
  /// Tiles go through the grid in stripes. A tile's edges cut through cache lines, and its
  /// neighbours on all four sides should run while those lines are still in the cache. On an H200,
  /// stripes of 128 were the best for two arrays over ranks 2 to 7, and of 512 for axpby.
  template <std::size_t Operands>
  __device__ uint2 place_of(std::uint32_t tile) const {
    constexpr std::uint32_t stripe = Operands > 2 ? 512 : 128;
    const std::uint32_t first = tile / tiling.across / stripe * stripe;
    const std::uint32_t within = tile - first * tiling.across;
    const std::uint32_t length = min(stripe, tiling.down - first);
    return {first + within % length, within / length};
  }

  StridedOffsets<std::uint64_t, 2> written;
  StridedOffsets<std::uint64_t, 2> read;
  Tiling tiling;
  Index step;    ///< between rows in the first operand
  int crossing;  ///< the operand's number in the walk
};

template <class T>
std::optional<TileLoops> plan_tile_loops(const Walk& walk, bool is_only_written) {
  if (walk.size < least_tiled_elements) return std::nullopt;
  const std::optional<Matrix> matrix = as_matrix(walk);
  if (!matrix) return std::nullopt;
  return TileLoops(
      *matrix, choose_tiles(*matrix, {tile_threads, tile_batch<T>, sizeof(T)}, is_only_written));
}

/// The offsets of a tile, and its elements after them.
template <class T>
struct SharedTile {
  static BlockShape block_for(const Tiling& tiling) {
    const std::size_t rows = tiling.rows + tiling.halo;
    return {tile_threads,
            (rows + 2 * tiling.columns) * sizeof(Index) + rows * (tiling.columns | 1U) * sizeof(T)};
  }

  __device__ explicit SharedTile(const Tiling& tiling) : pitch(tiling.columns | 1U) {
    extern __shared__ Index shared_tile[];
    row_from = shared_tile;
    column_from = row_from + tiling.rows + tiling.halo;
    column_to = column_from + tiling.columns;
    elements = reinterpret_cast<T*>(column_to + tiling.columns);
  }

  int pitch;  ///< odd, which spreads a column over the banks
  Index* row_from;
  Index* column_from;
  Index* column_to;
  T* elements;
};

/// Calls `visit(offset, values)` for each element of a tile, with its offset in the first operand,
/// which starts at `lead`. Input number `crossing` is the one that lies in the other order.
template <std::size_t Operands, class T, std::size_t Count, class Visit>
// NOLINTNEXTLINE(readability-function-cognitive-complexity): its steps share a thread's registers
__device__ void visit_tile(const TileLoops& loops, std::uint32_t number, const T* lead,
                           const std::array<const T*, Count>& inputs, int crossing,
                           const Visit& visit) {
  constexpr int batch = tile_batch<T>;
  const Tiling& tiling = loops.tiling;
  const SharedTile<T> tile(tiling);
  const uint2 place = loops.place_of<Operands>(number);
  const Index first_row = Index{place.x} * tiling.rows - tiling.halo;
  const Index first_column = Index{place.y} * tiling.columns;
  const int thread = static_cast<int>(threadIdx.x);
  const int row_begin = place.x == 0 ? tiling.halo : 0;
  const int row_end = std::min<Index>(tiling.rows + tiling.halo, loops.written.size - first_row);
  const int columns = std::min<Index>(tiling.columns, loops.read.size - first_column);

#pragma unroll 1
  for (int row = thread; row < row_end; row += tile_threads)
    tile.row_from[row] = loops.written.at<1>(first_row + row, 0)[0][1];
  if (const int column = tile_threads - 1 - thread; column < columns) {
    const auto offsets = loops.read.at<1>(first_column + column, 0)[0];
    tile.column_to[column] = offsets[0] + first_row * loops.step;
    tile.column_from[column] = offsets[1];
  }
  __syncthreads();

  // A thread keeps to one column while it reads, and to one row afterwards.
  const int row_groups = tile_threads / tiling.columns;
  const int own_column = thread % tiling.columns;
  if (const int group = thread / tiling.columns; group < row_groups && own_column < columns) {
    const T* from = inputs[0];
#pragma unroll
    for (int k = 1; k < int{Count}; ++k) from = k == crossing ? inputs[k] : from;
    from += tile.column_from[own_column];
#pragma unroll 4
    for (int row = row_begin + group; row < row_end; row += row_groups) {
      __pipeline_memcpy_async(tile.elements + row * tile.pitch + own_column,
                              from + tile.row_from[row], sizeof(T));
    }
  }
  __pipeline_commit();

  const int column_groups = tile_threads / tiling.rows;
  const int group = thread / tiling.rows < static_cast<std::uint32_t>(column_groups)
                        ? thread / tiling.rows
                        : columns;
  const int own_row = thread % tiling.rows + tiling.halo;
  // Calls `use(n, column, row, offset)` for the thread's elements.
  const auto for_own = [&](const auto& use) {
#pragma unroll
    for (int n = 0; n < batch; ++n) {
      const int column = group + n * column_groups;
      if (column >= columns) break;
      const Index start = tile.column_to[column];
      const auto own_start = static_cast<std::uint32_t>(
          reinterpret_cast<std::uintptr_t>(lead) / sizeof(T) + start + tiling.halo);
      const int row = own_row - static_cast<int>(own_start & tiling.halo);
      if (row >= row_begin && row < row_end) use(n, column, row, start + row * loops.step);
    }
  };
  std::array<T, Count - 1> direct[batch];
  if constexpr (Count > 1) {
    for_own([&](int n, int /*column*/, int /*row*/, Index offset) {
#pragma unroll
      for (int k = 0; k + 1 < int{Count}; ++k)
        direct[n][k] = (k < crossing ? inputs[k] : inputs[k + 1])[offset];
    });
  }
  __pipeline_wait_prior(0);
  __syncthreads();

  for_own([&](int n, int column, int row, Index offset) {
    std::array<T, Count> values;
    values.fill(tile.elements[row * tile.pitch + column]);
#pragma unroll
    for (int k = 0; k + 1 < int{Count}; ++k) {
      if (k < crossing) values[k] = direct[n][k];
      if (k >= crossing) values[k + 1] = direct[n][k];
    }
    visit(offset, values);
  });
}

}  // namespace portbench::detail
