#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "portbench/portable/config.hpp"

namespace portbench {

struct PoolStatistics {
  struct SizeClass {
    std::size_t block_bytes = 0;
    Index live_blocks = 0;
    Index superblocks = 0;  ///< that hold them
  };

  std::size_t capacity_bytes = 0;   ///< for blocks
  std::size_t footprint_bytes = 0;  ///< with the headers and bitmaps
  std::size_t superblock_bytes = 0;
  Index superblocks = 0;
  Index empty_superblocks = 0;
  Index live_blocks = 0;
  std::size_t live_bytes = 0;  ///< of whole blocks
  Index failed_requests = 0;   ///< that found no room, since the pool was made
  /// The powers of two in rising order, then the sizes between them that have live blocks.
  std::vector<SizeClass> classes;
};

/// Sizes are rounded up: `bytes` to whole superblocks, the others to powers of two.
struct PoolConfig {
  std::size_t bytes = 0;
  std::size_t smallest_block = 16;  ///< at least 16
  std::size_t largest_block = std::size_t{64} << 10U;
  /// At least the largest block. 0 takes the least that gives at most 4096 superblocks.
  std::size_t superblock = 0;
  std::string label = "pool";
  /// Called if blocks are live when the pool is destroyed. Without it, standard error gets a line.
  std::function<void(const PoolStatistics&)> on_leak;
  /// Gives each request a power of two, aligned to that size, and uses no sizes in between.
  bool powers_of_two = false;
};

}  // namespace portbench
