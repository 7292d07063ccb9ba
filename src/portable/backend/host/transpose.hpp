#pragma once

#include <algorithm>
#include <array>

#include "portbench/portable/backend/host/contiguous.hpp"
#include "portbench/portable/backend/host/row_cursor.hpp"
#include "portbench/portable/detail/tiling.hpp"

// The tiled copy on the CPU. A tile follows a few dozen rows of the source side by side, and writes
// what it gathers across them as whole cache lines. Each row of the destination has an alignment of
// its own, so each shifts its part of the tile to its next line.
namespace portbench::detail {

/// The offsets in one operand of the positions of a share.
inline void list_offsets(const Walk& walk, int operand, Share share, Index* offsets) {
  for (RowCursor row(walk, share); row.advance();) {
    const Index first = row.offset(walk.strides[operand]);
    for (Index i = 0; i < row.length; ++i) *offsets++ = first + i * walk.strides[operand][0];
  }
}

template <class T>
class Transposer {
 public:
  static constexpr Index line = line_elements<T>;
  // On an Ice Lake Xeon, 24 to 40 rows of doubles reached 0.6 to 0.7 of a plain copy; 16 and 64
  // rows reached 0.4.
  static constexpr Index tile_rows = std::max<Index>(32, 2 * line);
  static constexpr Index tile_columns = 2048;
  static constexpr Index columns_ahead = 2 * line;

  Transposer(const Tiling& tiling, T* output, const T* input, bool streaming)
      : tiling_(tiling),
        output_(output),
        input_(input),
        streaming_(streaming && tiling.written.strides[0][0] == 1) {}

  Index bands() const { return (tiling_.written.size + tile_rows - 1) / tile_rows; }
  Index tiles() const { return bands() * ((tiling_.read.size + tile_columns - 1) / tile_columns); }

  void copy(Share share) {
    for (Index tile = share.begin; tile < share.end; ++tile) {
      if (tile == share.begin || tile % bands() == 0) list_columns(tile / bands() * tile_columns);
      const Index first_row = tile % bands() * tile_rows;
      const Index rows = std::min(tile_rows + line, tiling_.written.size - first_row);
      list_offsets(tiling_.written, 1, {first_row, first_row + rows}, row_from_.data());
      if (streaming_) {
        stream_tile(first_row, rows);
      } else {
        copy_tile(first_row, std::min(rows, tile_rows));
      }
    }
    finish_streaming();
  }

 private:
  void list_columns(Index first) {
    columns_ = std::min(tile_columns, tiling_.read.size - first);
    list_offsets(tiling_.read, 0, {first, first + columns_}, column_to_.data());
    list_offsets(tiling_.read, 1, {first, first + columns_}, column_from_.data());
  }

  void copy_tile(Index first_row, Index rows) const {
    const Index step = tiling_.written.strides[0][0];
    for (Index column = 0; column < columns_; ++column) {
      T* const to = output_ + column_to_[column] + first_row * step;
      const T* const from = input_ + column_from_[column];
      for (Index row = 0; row < rows; ++row) to[row * step] = from[row_from_[row]];
    }
  }

  /// `rows` counts those of the tile and up to a line more.
  void stream_tile(Index first_row, Index rows) const {
    const Index* const __restrict__ offsets = row_from_.data();
    for (Index column = 0; column < columns_; ++column) {
      // The rows are too many for the hardware to follow. Each is asked for once a line.
      const T* const ahead = input_ + column_from_[std::min(column + columns_ahead, columns_ - 1)];
      for (Index row = column % line; row < rows; row += line)
        __builtin_prefetch(ahead + offsets[row]);
      ;

      T* const to = output_ + column_to_[column] + first_row;
      const T* const from = input_ + column_from_[column];
      const auto shift =
          static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % cache_line_bytes / sizeof(T));
      const Index end = std::min(rows, shift + tile_rows);
      Index row = first_row == 0 ? 0 : shift;
      for (; row < std::min(shift, end); ++row) to[row] = from[offsets[row]];
      for (; row + line <= end; row += line) {
        alignas(cache_line_bytes) T gathered[line];
        PORTBENCH_UNROLL
        for (Index k = 0; k < line; ++k) gathered[k] = from[offsets[row + k]];
        stream_line(to + row, gathered);
      }
      for (; row < end; ++row) to[row] = from[offsets[row]];
    }
  }

  const Tiling& tiling_;
  T* output_;
  const T* input_;
  bool streaming_;
  Index columns_ = 0;
  std::array<Index, tile_rows + line> row_from_;
  std::array<Index, tile_columns> column_to_;
  std::array<Index, tile_columns> column_from_;
};

template <class T>
void transpose(const HostBackend& exec, const Tiling& tiling, T* output, const T* input) {
  const bool streaming =
      tiling.written.size * tiling.read.size * sizeof(T) > host_cache_bytes(exec.concurrency()) / 2;
  exec.on_each_thread([&](int thread) {
    Transposer<T> transposer(tiling, output, input, streaming);
    transposer.copy(share_of(transposer.tiles(), thread, exec.concurrency()));
  });
}

}  // namespace portbench::detail
