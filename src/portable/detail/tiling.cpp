#include "portbench/portable/detail/tiling.hpp"

#include <algorithm>
#include <vector>

namespace portbench::detail {
namespace {

constexpr Index shortest_side = 16;

Walk select(const Walk& walk, const std::vector<int>& dimensions) {
  Walk part = walk;
  part.rank = 0;
  part.size = 1;
  for (const int d : dimensions) {
    for (int operand = 0; operand < walk.operands; ++operand)
      part.strides[operand][part.rank] = walk.strides[operand][d];
    part.extents[part.rank++] = walk.extents[d];
    part.size *= walk.extents[d];
  }
  return part;
}

}  // namespace

std::optional<Tiling> plan_tiles(Walk& walk) {
  const auto& to = walk.strides[0];
  const auto& from = walk.strides[1];
  if (std::min_element(from.begin(), from.begin() + walk.rank) == from.begin()) return std::nullopt;

  std::vector<int> written{0};
  std::vector<int> read;
  for (int d = 1; d < walk.rank; ++d) read.push_back(d);
  std::ranges::sort(read, {}, [&](int d) { return from[d]; });

  // The two sides claim their next fastest dimension in turn, the shorter run first.
  Index written_run = walk.extents[0];
  Index read_run = walk.extents[read[0]];
  for (auto unclaimed = read.begin() + 1; unclaimed != read.end();) {
    const int next = written.back() + 1;
    const auto place = std::find(unclaimed, read.end(), next);
    if (written_run <= read_run && place != read.end() && to[next] == written_run * to[0]) {
      written.push_back(next);
      written_run *= walk.extents[next];
      const auto claimed = unclaimed - read.begin();
      read.erase(place);
      unclaimed = read.begin() + claimed;
    } else {
      read_run *= walk.extents[*unclaimed++];
    }
  }
  if (std::min(written_run, read_run) >= shortest_side)
    return Tiling{select(walk, written), select(walk, read)};

  // With the short group fastest, neighbours touch a few lines on each side, and use all of them.
  if (read_run < written_run) {
    read.insert(read.end(), written.begin(), written.end());
    walk = select(walk, read);
  }
  return std::nullopt;
}

}  // namespace portbench::detail
