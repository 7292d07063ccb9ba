#include "portbench/portable/detail/pool_layout.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <iostream>

namespace portbench::detail {
namespace {

constexpr std::size_t least_block_bytes = 16;
constexpr std::size_t most_bytes = std::size_t{1} << 48U;
/// A failing request reads all headers twice.
constexpr std::size_t usual_superblocks = 4096;
constexpr std::size_t most_superblocks = std::size_t{1} << 30U;

constexpr Index line_words = alignment_bytes / sizeof(std::uint64_t);
/// The count of failures and the admitted classes have a cache line of their own.
constexpr Index first_header = line_words;

Index whole_lines(Index words) { return (words + line_words - 1) / line_words * line_words; }

int shift_for(std::size_t bytes) { return static_cast<int>(std::bit_width(bytes - 1)); }

void require_within(const char* format, std::size_t bytes, std::size_t least, std::size_t most) {
  if (bytes >= least && bytes <= most) return;
  throw_invalid(format, static_cast<Index>(least), static_cast<Index>(most),
                static_cast<Index>(bytes));
}

/// Each shard keeps a superblock partly filled, so a class gets no more than it needs or the pool
/// can spare. On an H200, 64-byte requests ran at 17 G/s on 64 shards and at 22 G/s on 128.
int shard_shift_for(const Superblocks& sizes, int size_class) {
  const int count_shift = static_cast<int>(std::bit_width(sizes.count)) - 1;
  const int capacity_shift = sizes.superblock_shift - sizes.smallest_shift - size_class;
  // A block for each thread that a GPU keeps resident, and 16 headers to share the atomics.
  const int needed = std::max(18 - capacity_shift, 4);
  // 8 MiB, or a 64th of the pool.
  const int spare = std::max(23 - sizes.superblock_shift, count_shift - 6);
  // Of a small pool an eighth for the smallest blocks, and less for the others.
  const int share = count_shift - 3 - std::min((size_class + 1) / 2, 3);
  return std::clamp(std::min({needed, spare, share}), 0, 9);
}

}  // namespace

PoolLayout::PoolLayout(const PoolConfig& config) {
  require_within("a pool takes %lld to %lld bytes, not %lld", config.bytes, 1, most_bytes);
  require_within("a pool's smallest block takes %lld to %lld bytes, not %lld",
                 config.smallest_block, least_block_bytes, most_bytes);
  sizes_.smallest_shift = shift_for(config.smallest_block);
  const std::size_t longest =
      std::size_t{1} << std::min(sizes_.smallest_shift + SuperblockHeader::most_blocks_shift,
                                 shift_for(most_bytes));
  require_within("with this smallest block, the largest takes %lld to %lld bytes, not %lld",
                 config.largest_block, config.smallest_block, longest);
  sizes_.largest_bytes = std::bit_ceil(config.largest_block);

  const std::size_t superblock =
      config.superblock != 0
          ? config.superblock
          : std::clamp((config.bytes + usual_superblocks - 1) / usual_superblocks,
                       config.largest_block, longest);
  require_within("with these sizes, a superblock takes %lld to %lld bytes, not %lld", superblock,
                 std::max(config.largest_block, config.bytes / most_superblocks), longest);
  sizes_.superblock_shift = shift_for(superblock);
  sizes_.count = static_cast<std::uint32_t>(((config.bytes - 1) >> sizes_.superblock_shift) + 1);
  // Each class in use keeps superblocks partly filled, which a small pool cannot afford for all.
  sizes_.most_fine_classes = sizes_.count / 8;
  sizes_.bitmap_shift = std::max(sizes_.superblock_shift - sizes_.smallest_shift - 6, 0);
  for (int size_class = 0; size_class < 16; ++size_class) {
    const int shift = shard_shift_for(sizes_, size_class);
    sizes_.shard_shifts |= static_cast<std::uint64_t>(shift) << (4 * size_class);
    sizes_.shard_shift = std::max(sizes_.shard_shift, shift);
  }
}

Index PoolLayout::block_bytes() const { return Index{sizes_.count} << sizes_.superblock_shift; }

Index PoolLayout::summary_words() const {
  return first_header + whole_lines(Index{sizes_.count} * Superblocks::header_spacing);
}

Index PoolLayout::bitmap_words() const {
  return whole_lines(Index{sizes_.count} << sizes_.bitmap_shift);
}

Index PoolLayout::book_words() const {
  const Index cursors = Index{Superblocks::cursors_for_a_shard} << sizes_.shard_shift;
  return summary_words() + bitmap_words() + cursors / 2;
}

Superblocks PoolLayout::place(std::byte* blocks, std::uint64_t* books, ThreadCaches* caches) const {
  Superblocks pool = sizes_;
  pool.blocks = blocks;
  pool.failures = books;
  pool.headers = books + first_header;
  pool.bitmaps = books + summary_words();
  pool.cursors = reinterpret_cast<std::uint32_t*>(pool.bitmaps + bitmap_words());
  pool.caches = caches;
  return pool;
}

PoolStatistics PoolLayout::summarise(std::span<const std::uint64_t> books) const {
  PoolStatistics statistics{
      .capacity_bytes = static_cast<std::size_t>(block_bytes()),
      .footprint_bytes = block_bytes() + book_words() * sizeof(std::uint64_t),
      .superblock_bytes = std::size_t{1} << sizes_.superblock_shift,
      .superblocks = sizes_.count,
      .failed_requests = static_cast<Index>(books.front()),
  };
  std::array<std::size_t, size_classes::count> places{};
  const auto list = [&](int size_class) {
    places[size_class] = statistics.classes.size();
    statistics.classes.push_back({sizes_.block_bytes(size_class)});
  };
  for (int power = 0; power <= sizes_.class_of(sizes_.largest_bytes); ++power) list(power);
  for (std::uint32_t superblock = 0; superblock < sizes_.count; ++superblock) {
    const SuperblockHeader header{
        books[first_header + std::size_t{superblock} * Superblocks::header_spacing]};
    const int size_class = header.size_class();
    const std::uint32_t live = header.live(sizes_.capacity(size_class));
    if (live > 0 && size_class > 0 && places[size_class] == 0) list(size_class);
    PoolStatistics::SizeClass& of_class = statistics.classes[places[size_class]];
    ++(live == 0 ? statistics.empty_superblocks : of_class.superblocks);
    of_class.live_blocks += live;
    statistics.live_blocks += live;
    statistics.live_bytes += live * of_class.block_bytes;
  }
  return statistics;
}

void report_leak(const PoolConfig& config, const PoolStatistics& statistics) {
  if (statistics.live_blocks == 0) return;
  if (config.on_leak) return config.on_leak(statistics);
  std::cerr << "portbench: the pool '" << config.label << "' is destroyed with "
            << statistics.live_blocks << " live blocks of " << statistics.live_bytes
            << " bytes in all\n";
}

}  // namespace portbench::detail
