#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "portbench/portable/detail/boxing.hpp"

namespace portbench::detail {

/// Asks for the cache lines of some runs of memory, a few at a time.
class RunPrefetcher {
 public:
  RunPrefetcher(const std::byte* corner, std::span<const Index> starts, Index run_bytes)
      : corner_(corner), starts_(starts), run_bytes_(run_bytes) {}

  void advance(int lines) {
    for (; lines > 0 && !starts_.empty(); --lines) {
      __builtin_prefetch(corner_ + starts_.front() + std::min(done_, run_bytes_ - 1), 0, 2);
      if (done_ < run_bytes_) {
        done_ += 64;
      } else {
        done_ = 0;
        starts_ = starts_.subspan(1);
      }
    }
  }

 private:
  const std::byte* corner_;
  std::span<const Index> starts_;
  Index run_bytes_;
  Index done_ = 0;
};

/// The offsets of all indices of some dimensions of a box, the first of them counting fastest.
std::vector<Index> list_offsets(std::span<const int> dimensions, const Sides& sides,
                                const Sides& strides, Index element_bytes);

/// Copies a box of a crossing operand, whose fastest stride is 1, to a dense one in the walk's
/// order.
class Reordering {
 public:
  /// It writes up to this many bytes past the dense box.
  static constexpr Index slack_bytes = 16;

  Reordering(const Walk& walk, const Boxing& box, Index element_bytes);

  /// It reads past the ends of rows, but not past `limit`. It asks for as much of the next box as
  /// it moves of this one.
  void run(const std::byte* from, const std::byte* limit, std::byte* to, RunPrefetcher next) const;

  /// Of the dense box.
  const Sides& strides() const { return strides_; }

 private:
  template <class T>
  void transpose(const std::byte* from, const std::byte* limit, std::byte* to,
                 RunPrefetcher& next) const;
  template <class T>
  bool regroup(const std::byte* from, std::byte* to) const;
  void move_chunks(const std::byte* from, const std::byte* limit, std::byte* to,
                   RunPrefetcher& next) const;

  Index element_bytes_;
  Sides strides_{};
  /// Where both orders start with the same dimension, that is a chunk, and each row is one.
  Index chunk_bytes_ = 0;
  // Otherwise the box is a list of matrices. Their rows are contiguous in the source, and their
  // columns in the destination.
  std::vector<Index> row_from_;
  std::vector<Index> column_to_;
  std::vector<Index> matrix_from_{0};
  std::vector<Index> matrix_to_{0};
  bool rows_adjoin_ = false;
  bool columns_adjoin_ = false;
};

}  // namespace portbench::detail
