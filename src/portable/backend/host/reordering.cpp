#include "portbench/portable/backend/host/reordering.hpp"

#include <algorithm>
#include <array>

#include "portbench/portable/backend/host/square.hpp"
#include "portbench/portable/detail/matrix.hpp"
#include "portbench/portable/detail/words.hpp"

namespace portbench::detail {
namespace {

/// For 2 to 16 bytes, without a call.
inline void copy_few(std::byte* to, const std::byte* from, Index bytes) {
  const auto from_both_ends = [&](Index width) {
    std::memcpy(to, from, width);
    std::memcpy(to + bytes - width, from + bytes - width, width);
  };
  if (bytes >= 8) return from_both_ends(8);
  if (bytes >= 4) return from_both_ends(4);
  from_both_ends(2);
}

inline void read_vector(void* to, const std::byte* from, const std::byte* limit) {
  if (limit - from >= vector_bytes) [[likely]] {
    std::memcpy(to, from, vector_bytes);
  } else {
    std::memcpy(to, from, limit - from);
  }
}

/// `Square::move` for a matrix with fewer rows or columns than a square.
template <class T>
void move_part(const std::byte* from, const std::byte* limit, const Index* row_from, Index rows,
               std::byte* to, const Index* column_to, Index columns) {
  constexpr Index side = Square<T>::side;
  Square<T> square{};
  for (Index k = 0; k < std::min(rows, side); ++k)
    read_vector(&square.rows[k], from + row_from[k], limit);
  square.transpose();
  for (Index k = 0; k < std::min(columns, side); ++k) {
    copy_few(to + column_to[k], reinterpret_cast<const std::byte*>(&square.rows[k]),
             std::min(rows, side) * Index{sizeof(T)});
  }
}

/// Between `count` records of a few elements and as many planes, which start at these offsets in
/// bytes. The compiler finds the shuffles for it.
template <class T, int Planes, bool ToPlanes>
PORTBENCH_CLONES void regroup_records(const std::byte* from, std::byte* to, const Index* offsets,
                                      Index count) {
  std::array<Index, Planes> starts;
  std::copy_n(offsets, Planes, starts.begin());
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    PORTBENCH_UNROLL
    for (int k = 0; k < Planes; ++k) {
      const Index in_record = (i * Planes + k) * Index{sizeof(T)};
      const Index in_plane = starts[k] + i * Index{sizeof(T)};
      std::memcpy(to + (ToPlanes ? in_plane : in_record), from + (ToPlanes ? in_record : in_plane),
                  sizeof(T));
    }
  }
}

template <class T, bool ToPlanes>
bool regroup_any(const std::byte* from, std::byte* to, const std::vector<Index>& planes,
                 Index count) {
  if (planes.size() == 2) regroup_records<T, 2, ToPlanes>(from, to, planes.data(), count);
  if (planes.size() == 3) regroup_records<T, 3, ToPlanes>(from, to, planes.data(), count);
  if (planes.size() == 4) regroup_records<T, 4, ToPlanes>(from, to, planes.data(), count);
  return planes.size() >= 2 && planes.size() <= 4;
}

bool has_step(const std::vector<Index>& offsets, Index step) {
  return std::ranges::adjacent_find(offsets, [&](Index a, Index b) { return b - a != step; }) ==
         offsets.end();
}

}  // namespace

std::vector<Index> list_offsets(std::span<const int> dimensions, const Sides& sides,
                                const Sides& strides, Index element_bytes) {
  std::vector<Index> offsets{0};
  for (const int d : dimensions) {
    const std::size_t inner = offsets.size();
    offsets.resize(inner * sides[d]);
    for (std::size_t k = inner; k < offsets.size(); ++k)
      offsets[k] = offsets[k - inner] + strides[d] * element_bytes;
  }
  return offsets;
}

Reordering::Reordering(const Walk& walk, const Boxing& box, Index element_bytes)
    : element_bytes_(element_bytes) {
  const Sides& extents = box.sides;
  for (Index d = 0, stride = 1; d < walk.rank; stride *= extents[d++]) strides_[d] = stride;
  const Walk inside = merge_dimensions(std::array{
      Shape<>::unchecked(walk.rank, extents, strides_, Layout::stride),
      Shape<>::unchecked(walk.rank, extents, walk.strides[box.crossing.operand], Layout::stride)});
  const auto offsets = [&](const Walk& part, int operand, int begin, int end) {
    return list_offsets(std::span(walk_order).subspan(begin, end - begin), part.extents,
                        part.strides[operand], element_bytes);
  };

  const std::optional<Matrix> matrix = as_matrix(inside);
  if (!matrix || matrix->read.strides[1][0] != 1) {
    const int in_chunk = inside.has_unit_rows() ? 1 : 0;
    row_from_ = offsets(inside, 1, in_chunk, inside.rank);
    chunk_bytes_ = box.volume / std::ssize(row_from_) * element_bytes;
    return;
  }
  const int in_run = matrix->run_rank;
  row_from_ = offsets(matrix->written, 1, 0, matrix->written.rank);
  column_to_ = offsets(matrix->read, 0, 0, in_run);
  matrix_from_ = offsets(matrix->read, 1, in_run, matrix->read.rank);
  matrix_to_ = offsets(matrix->read, 0, in_run, matrix->read.rank);
  rows_adjoin_ = has_step(row_from_, std::ssize(column_to_) * element_bytes);
  columns_adjoin_ = has_step(column_to_, std::ssize(row_from_) * element_bytes);
}

template <class T>
bool Reordering::regroup(const std::byte* from, std::byte* to) const {
  return (rows_adjoin_ && regroup_any<T, true>(from, to, column_to_, std::ssize(row_from_))) ||
         (columns_adjoin_ && regroup_any<T, false>(from, to, row_from_, std::ssize(column_to_)));
}

/// In bands of rows that fill a cache line of each column. The last square of a row or a column
/// moves back until it fits.
template <class T>
void Reordering::transpose(const std::byte* from, const std::byte* limit, std::byte* to,
                           RunPrefetcher& next) const {
  constexpr Index side = Square<T>::side;
  constexpr Index band = 4 * side;
  constexpr Index bytes = sizeof(T);
  const Index rows = std::ssize(row_from_);
  const Index columns = std::ssize(column_to_);
  const Index last_row = std::max<Index>(rows - side, 0);
  const Index last_column = std::max<Index>(columns - side, 0);
  const Index* const __restrict__ row_from = row_from_.data();
  const Index* const __restrict__ column_to = column_to_.data();
  for (Index first = 0; first < rows; first += band) {
    for (Index step = 0; step < columns; step += side) {
      const Index column = std::min(step, last_column);
      next.advance(side);
      for (Index down = first; down < std::min(first + band, rows); down += side) {
        const Index row = std::min(down, last_row);
        if (side == 2 || std::min(rows, columns) >= side) {
          Square<T>::move(from + column * bytes, row_from + row, to + row * bytes,
                          column_to + column);
        } else {
          move_part<T>(from + column * bytes, limit, row_from + row, rows, to + row * bytes,
                       column_to + column, columns);
        }
      }
    }
  }
}

/// What a chunk writes past its end, the next one overwrites.
void Reordering::move_chunks(const std::byte* from, const std::byte* limit, std::byte* to,
                             RunPrefetcher& next) const {
  const Index bytes = chunk_bytes_;
  Index owed = 0;
  for (const Index offset : row_from_) {
    for (Index k = 0; k < bytes; k += vector_bytes) read_vector(to + k, from + offset + k, limit);
    to += bytes;
    for (owed += bytes; owed >= 256; owed -= 256) next.advance(4);
  }
}

void Reordering::run(const std::byte* from, const std::byte* limit, std::byte* to,
                     RunPrefetcher next) const {
  if (chunk_bytes_ > 0) return move_chunks(from, limit, to, next);
  with_word(element_bytes_, [&]<class T>(T) {
    for (std::size_t k = 0; k < matrix_from_.size(); ++k) {
      if (!regroup<T>(from + matrix_from_[k], to + matrix_to_[k]))
        transpose<T>(from + matrix_from_[k], limit, to + matrix_to_[k], next);
    }
  });
}

}  // namespace portbench::detail
