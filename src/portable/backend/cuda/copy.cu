#include "portbench/portable/backend/cuda/boxes.cuh"
#include "portbench/portable/backend/cuda/copy.hpp"
#include "portbench/portable/backend/cuda/exact_dot.cuh"
#include "portbench/portable/backend/cuda/narrow_tiles.cuh"
#include "portbench/portable/backend/cuda/transform.cuh"
#include "portbench/portable/detail/word_loops.hpp"

namespace portbench::detail {
namespace {

// Where tiles overtook boxes on an H100, over 190 shapes.
constexpr Index least_tiled_run = 8;
constexpr double least_tile_fill = 0.36;

/// Tiles are faster where both arrays have long runs, and boxes elsewhere. False leaves the copy to
/// `transform`, which has the tiles for wide elements.
template <class T>
bool copy_reordered(const Cuda& exec, const Walk& walk, T* output, const T* input) {
  if (walk.size < least_tiled_elements) return false;
  if (const std::optional<Matrix> matrix = as_matrix(walk)) {
    if constexpr (Tileable<T>) {
      if (std::min(matrix->written.size, matrix->read_run) >= least_tiled_run) return false;
    } else if (matrix->written.strides[0][0] == 1 && matrix->read.strides[1][0] == 1) {
      const Tiling tiling = NarrowTile<T>::tiling_for(*matrix, input);
      if (NarrowTile<T>::fill(*matrix, tiling) >= least_tile_fill) {
        copy_narrow_tiles(exec, *matrix, tiling, output, input);
        return true;
      }
    }
  }
  return copy_boxes(exec, walk, output, input);
}

}  // namespace

void copy_on_device(const Cuda& exec, const Region& to, const Region& from) {
  copy_words(exec, to, from,
             [&](const auto&... arguments) { return copy_reordered(exec, arguments...); });
}

void fill_region(const Cuda& exec, const Region& to, const void* value) {
  exec.require_reach(to.data);
  fill_words(exec, to, value);
}

// Here, since each file costs nvcc seconds before its first kernel.
template void exact_dot(const Cuda&, const Walk&, const float*, const float*, double*);
template void exact_dot(const Cuda&, const Walk&, const double*, const double*, double*);

}  // namespace portbench::detail
