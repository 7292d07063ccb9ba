#include "portbench/kernels/arrays/geometry.hpp"

#include <functional>
#include <numeric>

namespace portbench::kernels {

Geometry::Geometry(const std::vector<Index>& extents, const std::string& layout) {
  const Index size = std::accumulate(extents.begin(), extents.end(), Index{1}, std::multiplies<>());
  const int rank = static_cast<int>(extents.size());
  rows_ = {1, size, size};
  wheels_[0].period = used_ = size;
  if (size == 0 || rank == 0) return;

  if (layout == "stride") {
    const Index length = rank == 1 ? 1 : extents.back();
    rows_ = {size / length, length, rank == 1 ? 2 : length + row_gap};
    wheels_[0].period = rows_.pitch;
    wheels_[1] = {rows_.count, length};
    wheel_count_ = 2;
    used_ = length;
  } else if (layout == "left") {
    Index weight = size;
    for (int d = 0; d < rank; ++d) {
      weight /= extents[d];
      wheels_[d] = {extents[d], weight};
    }
    wheel_count_ = rank;
    used_ = extents[0];
  }
}

}  // namespace portbench::kernels
