#pragma once

#include <cstdint>

#include "portbench/portable/detail/matrix.hpp"

namespace portbench::detail {

/// Fewer elements stay in the cache, and give too few tiles to fill a GPU.
inline constexpr Index least_tiled_elements = Index{1} << 18U;

inline constexpr std::size_t sector_bytes = 32;

/// A matrix in tiles, one for each block.
///
/// Writing a sector in two parts is slow. So each column moves its cuts back to the start of a
/// sector, and a tile has a `halo` of rows before its own to allow for that.
struct Tiling {
  std::uint32_t rows;
  std::uint32_t columns;
  std::uint32_t halo;
  std::uint32_t down;  ///< tiles along a column
  std::uint32_t across;

  template <class... Numbers>
  static Tiling of(Numbers... numbers) {
    return {static_cast<std::uint32_t>(numbers)...};
  }

  Index count() const { return Index{down} * across; }
};

/// The threads of a block, and the elements that each can take.
struct TileRoom {
  Index threads;
  Index batch;
  Index element_bytes;
};

/// Tiles whose sides follow the matrix's, so that few threads idle. Only a first operand that
/// `is_only_written` needs a halo, since a sector that was read is whole in the cache.
Tiling choose_tiles(const Matrix& matrix, const TileRoom& room, bool is_only_written);

}  // namespace portbench::detail
