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
    Index superblocks = 0;  ///< the number that hold those blocks
  };

  std::size_t capacity_bytes = 0;   ///< the memory that blocks can use
  std::size_t footprint_bytes = 0;  ///< that memory and the metadata
  std::size_t superblock_bytes = 0;
  Index superblocks = 0;
  Index empty_superblocks = 0;
  Index live_blocks = 0;
  std::size_t live_bytes = 0;  ///< with each block rounded up to its class
  Index failed_requests = 0;   ///< requests that found no room so far
  /// The size classes: first the powers of two in rising order, then those of the classes between
  /// them that have live blocks.
  std::vector<SizeClass> classes;
};

/// How to make a pool. `bytes` is rounded up to whole superblocks, and the other sizes to powers of
/// two.
struct PoolConfig {
  std::size_t bytes = 0;
  std::size_t smallest_block = 16;  ///< at least 16
  std::size_t largest_block = std::size_t{64} << 10U;
  /// The size of the pieces into which the pool is divided; at least `largest_block`. 0 chooses the
  /// smallest size that gives at most 4096 of them.
  std::size_t superblock = 0;
  std::string label = "pool";
  /// Called if blocks are live when the pool is destroyed. By default the leak is reported on
  /// standard error.
  std::function<void(const PoolStatistics&)> on_leak;
};

}  // namespace portbench
