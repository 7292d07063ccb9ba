#include "portbench/plan/awkward_shapes.hpp"

#include <cmath>
#include <random>

namespace portbench::plan {
namespace {

/// `first` and `last` at the ends, and short extents between them.
Extents between(std::int64_t first, std::int64_t last, int rank, bool thin) {
  Extents extents{1, 2, 1, 3, 1, 2, 1};
  extents.resize(rank);
  if (thin) extents.assign(rank, 1);
  extents.front() = first;
  extents.back() = rank == 1 ? first * last : last;
  return extents;
}

}  // namespace

Extents awkward_shape(std::size_t kind, int rank, std::uint64_t seed) {
  if (rank == 0) return {};
  Extents extents{3, 2, 5, 4, 7, 6, 8};
  extents.resize(rank);
  switch (kind) {
    case 0:
      extents[rank / 2] = 0;
      return extents;
    case 1:
      return between(1, 1, rank, true);
    case 2:
      return extents;
    case 3:
      return between(1, 10'007, rank, true);
    case 4:
      return between(4099, 3, rank, true);
    case 5:
      return between(65, 31, rank, false);
    case 6:
      return between(17, 129, rank, false);
    case 7:
      return choose_extents(270'011, rank);
    default:
      break;
  }
  std::mt19937_64 random(seed + rank);
  const auto longest = static_cast<std::uint64_t>(2 * std::pow(20'000.0, 1.0 / rank));
  for (std::int64_t& extent : extents) extent = static_cast<std::int64_t>(1 + random() % longest);
  return extents;
}

std::vector<std::int64_t> edge_lengths() {
  std::vector<std::int64_t> lengths{0, 1, 2};
  for (const std::int64_t width : {4, 8, 16, 32, 64, 256, 1024, 2048, 4096, 8192, 16384}) {
    lengths.insert(lengths.end(), {width - 1, width, width + 1});
  }
  return lengths;
}

}  // namespace portbench::plan
