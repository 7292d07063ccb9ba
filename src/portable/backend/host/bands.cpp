#include "portbench/portable/backend/host/bands.hpp"

#include <algorithm>
#include <vector>

#include "portbench/portable/backend/host/row_cursor.hpp"
#include "portbench/portable/backend/host/square.hpp"
#include "portbench/portable/backend/host/streaming_store.hpp"
#include "portbench/portable/detail/matrix.hpp"
#include "portbench/portable/detail/words.hpp"

namespace portbench::detail {
namespace {

/// Each column has an alignment of its own, and moves its cuts back to the start of a line. So a
/// band also reads a line's worth of the rows before it.
template <class T>
class Bands {
 public:
  Bands(const Matrix& matrix, std::byte* to, const std::byte* from)
      : matrix_(matrix), to_(to), from_(from) {}

  /// A part is one band of one strip of columns.
  Index parts() const { return bands() * divide_up(matrix_.read.size, strip_columns); }

  void copy(Share share) {
    for (Index part = share.begin; part < share.end; ++part) {
      if (part == share.begin || part % bands() == 0) list_blocks(part / bands());
      copy_band(part % bands() * band_rows - line);
    }
    finish_streaming();
  }

 private:
  static constexpr Index bytes = sizeof(T);
  static constexpr Index side = Square<T>::side;
  static constexpr Index line = cache_line_bytes / bytes;
  // For doubles on an Ice Lake Xeon, 24 to 40 rows reached 0.6 to 0.7 of a plain copy, and 16 or 64
  // rows 0.4.
  static constexpr Index band_rows = (bytes == 8 ? 4 : 3) * line;
  static constexpr Index most_rows = band_rows + line;
  static constexpr Index strip_columns = 2048;
  static constexpr std::array<Index, line> in_buffer = [] {
    std::array<Index, line> starts{};
    for (Index k = 0; k < line; ++k) starts[k] = k * most_rows * bytes;
    return starts;
  }();

  /// A line's worth of neighbouring columns. It moves back where they would leave their run.
  struct Block {
    Index from;
    Index skipped;  ///< the first columns, which belong to another block
    Index count;
    Index first;  ///< in the strip
  };

  /// A band's rows are counted from `first`, which is negative in the first band.
  struct Rows {
    Index first;
    Index begin;
    Index end;
  };

  Index bands() const { return divide_up(matrix_.written.size + line - 1, band_rows); }

  /// Such rows evict each other's lines, so a line must be read whole while it is there.
  bool rows_share_cache_sets() const { return matrix_.written.strides[1][0] * bytes % 4096 == 0; }

  static void list(const Walk& walk, int operand, Share share, Index* offsets) {
    for (RowCursor row(walk, share); row.advance();) {
      const Index first = row.offset(walk.strides[operand]);
      for (Index i = 0; i < row.length; ++i)
        *offsets++ = (first + i * walk.strides[operand][0]) * bytes;
    }
  }

  void list_blocks(Index strip) {
    const Share columns{strip * strip_columns,
                        std::min((strip + 1) * strip_columns, matrix_.read.size)};
    list(matrix_.read, 1, columns, column_to_.data());
    blocks_.clear();
    for (Index column = columns.begin; column < columns.end; column += blocks_.back().count) {
      const Index in_run = std::min(line, matrix_.read_run - column % matrix_.read_run);
      const Index first = column - columns.begin;
      blocks_.push_back({column_to_[first] - (line - in_run) * bytes, line - in_run,
                         std::min(in_run, columns.end - column), first});
    }
    list(matrix_.read, 0, columns, column_to_.data());
  }

  void copy_band(Index first) {
    const Rows rows{first, std::max<Index>(-first, 0),
                    std::min(most_rows, matrix_.written.size - first)};
    list(matrix_.written, 1, {first + rows.begin, first + rows.end}, &row_from_[rows.begin]);
    std::fill(row_from_.begin() + rows.end, row_from_.end(), row_from_[rows.end - 1]);
    for (std::size_t k = 0; k < blocks_.size(); ++k) {
      // The rows are too many for the hardware to follow, so each is asked for two blocks ahead.
      const Index ahead = blocks_[std::min(k + 2, blocks_.size() - 1)].from + cache_line_bytes - 1;
      if (side == 2 && !rows_share_cache_sets()) {
        gather_block(blocks_[k], rows, from_ + ahead);
      } else {
        shuffle_block(blocks_[k], rows, from_ + ahead);
      }
    }
  }

  /// Where a column of a block would have its row 0, and the rows that it writes in this band.
  std::pair<Index, Share> piece_of(const Block& block, Index n, const Rows& rows) const {
    const Index start = column_to_[block.first + n] + rows.first * bytes;
    const auto past_line = static_cast<Index>((reinterpret_cast<std::uintptr_t>(to_) + start) %
                                              cache_line_bytes / bytes);
    return {start,
            {std::max(rows.begin, line - past_line), std::min(rows.end, most_rows - past_line)}};
  }

  void shuffle_block(const Block& block, const Rows& rows, const std::byte* ahead) {
    const Index* const __restrict__ row_from = row_from_.data();
    for (Index row = rows.begin; row < rows.end; row += side) {
#pragma GCC unroll 16
      for (Index down = 0; down < side; ++down)
        __builtin_prefetch(ahead + row_from[row + down], 0, 2);
#pragma GCC unroll 4
      for (Index column = 0; column < line; column += side) {
        Square<T>::move(from_ + block.from + column * bytes, row_from + row,
                        buffer_.data() + row * bytes, in_buffer.data() + column);
      }
    }
    for (Index n = 0; n < block.count; ++n) {
      const auto [start, own] = piece_of(block, n, rows);
      if (own.begin >= own.end) continue;
      stream_bytes(to_ + (start + own.begin * bytes),
                   buffer_.data() + in_buffer[block.skipped + n] + own.begin * bytes,
                   (own.end - own.begin) * bytes);
    }
  }

  /// For doubles on a Zen 3 EPYC, picking each line's elements is a fifth faster than squares and a
  /// buffer. On Zen 4 it is a little slower.
  void gather_block(const Block& block, const Rows& rows, const std::byte* ahead) const {
    const Index* const __restrict__ row_from = row_from_.data();
    for (Index n = 0; n < line; ++n) {
      for (Index row = rows.begin + n; row < rows.end; row += line)
        __builtin_prefetch(ahead + row_from[row], 0, 2);
      if (n >= block.count) continue;
      const std::byte* const column = from_ + block.from + (block.skipped + n) * bytes;
      const auto [start, own] = piece_of(block, n, rows);
      std::byte* to = to_ + (start + own.begin * bytes);
      Index row = own.begin;
      for (; row < own.end && reinterpret_cast<std::uintptr_t>(to) % cache_line_bytes != 0;
           to += bytes)
        std::memcpy(to, column + row_from[row++], bytes);
      for (; row + line <= own.end; row += line, to += cache_line_bytes) {
        alignas(cache_line_bytes) T gathered[line];
        PORTBENCH_UNROLL
        for (Index k = 0; k < line; ++k)
          std::memcpy(&gathered[k], column + row_from[row + k], bytes);
        stream_line(to, gathered);
      }
      for (; row < own.end; to += bytes) std::memcpy(to, column + row_from[row++], bytes);
    }
  }

  const Matrix& matrix_;
  std::byte* to_;
  const std::byte* from_;
  std::vector<Block> blocks_;
  std::array<Index, most_rows> row_from_{};
  std::array<Index, strip_columns> column_to_{};
  alignas(cache_line_bytes) std::array<std::byte, line * most_rows * bytes> buffer_{};
};

}  // namespace

bool stream_in_bands(const HostBackend& exec, const Walk& walk, std::size_t word_bytes, void* to,
                     const void* from) {
  const std::optional<Matrix> matrix = as_matrix(walk);
  if (!matrix || matrix->written.strides[0][0] != 1 || matrix->read.strides[1][0] != 1 ||
      matrix->read_run * word_bytes < 2 * cache_line_bytes ||
      matrix->written.size * word_bytes < 16 * cache_line_bytes)
    return false;
  with_word(word_bytes, [&]<class T>(T) {
    exec.on_each_thread([&](int thread) {
      Bands<T> bands(*matrix, static_cast<std::byte*>(to), static_cast<const std::byte*>(from));
      bands.copy(share_of(bands.parts(), thread, exec.concurrency()));
    });
  });
  return true;
}

}  // namespace portbench::detail
