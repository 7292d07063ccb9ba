#include "portbench/portable/backend/cuda/tiling.hpp"

#include <algorithm>
#include <bit>

#include "portbench/portable/detail/boxing.hpp"

namespace portbench::detail {

Tiling choose_tiles(const Matrix& matrix, const TileRoom& room, bool is_only_written) {
  const Index length = matrix.written.size;
  const Index sector = Index{sector_bytes} / room.element_bytes;
  const Index usual_columns = std::min<Index>(matrix.read.size, 64);
  const Index fitting = std::min(room.threads / usual_columns * room.batch, room.threads + sector);
  const bool is_cut = length > std::min<Index>(room.threads, fitting);
  const bool shifts = is_cut && is_only_written && matrix.written.strides[0][0] == 1 && sector <= 8;
  const Index halo = shifts ? sector - 1 : 0;
  const Index most = std::bit_floor(static_cast<std::size_t>(fitting - halo));
  const Index rows = is_cut ? even_part(length + halo, most, std::min(sector, most)) : length;
  const Index columns =
      std::min({matrix.read.size, room.threads / divide_up(rows + halo, room.batch),
                room.threads / rows * room.batch});
  return Tiling::of(rows, columns, halo, divide_up(length + halo, rows),
                    divide_up(matrix.read.size, columns));
}

}  // namespace portbench::detail
