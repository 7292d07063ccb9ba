#pragma once

#include <span>

#include "portbench/portable/detail/superblocks.hpp"
#include "portbench/portable/pool_config.hpp"

namespace portbench::detail {

/// The sizes of a pool's parts. Its books are words that start as zeros: the count of failures and
/// the headers, then the bitmaps, then the cursors.
class PoolLayout {
 public:
  /// Throws InvalidArgument.
  explicit PoolLayout(const PoolConfig& config);

  Index block_bytes() const;
  Index book_words() const;
  /// How many words from the start `summarise` needs.
  Index summary_words() const;

  Superblocks place(std::byte* blocks, std::uint64_t* books, ThreadCaches* caches) const;
  PoolStatistics summarise(std::span<const std::uint64_t> books) const;

 private:
  Index bitmap_words() const;

  Superblocks sizes_{};
};

void report_leak(const PoolConfig& config, const PoolStatistics& statistics);

}  // namespace portbench::detail
