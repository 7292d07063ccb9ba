#include "portbench/portable/backend/host/row_cursor.hpp"

#include <algorithm>

namespace portbench::detail {

RowCursor::RowCursor(const LoopOrder& order, Share share) : extents_(order.extents) {
  seek(order.first_is_fastest, share);
}

RowCursor::RowCursor(const Walk& walk, Share share) {
  std::copy_n(walk.extents.begin(), walk.rank, extents_.begin());
  seek(true, share);
}

void RowCursor::seek(bool first_is_fastest, Share share) {
  remaining_ = share.end - share.begin;
  Index position = share.begin;
  for (int place = 0; place < max_rank; ++place) {
    const int d = first_is_fastest ? place : max_rank - 1 - place;
    if (extents_[d] <= 1) continue;
    order_[dimensions_++] = d;
    start[d] = position % extents_[d];
    position /= extents_[d];
  }
  step[order_[0]] = 1;
}

bool RowCursor::advance() {
  if (remaining_ == 0) return false;
  const int fastest = order_[0];
  if (length > 0) {
    start[fastest] = 0;
    for (int place = 1; place < dimensions_; ++place) {
      const int d = order_[place];
      if (++start[d] < extents_[d]) break;
      start[d] = 0;
    }
  }
  length = std::min(remaining_, extents_[fastest] - start[fastest]);
  remaining_ -= length;
  return true;
}

Index RowCursor::take_rows() {
  if (dimensions_ < 2 || length < extents_[order_[0]]) return 1;
  const int second = order_[1];
  const Index more = std::min(remaining_ / length, extents_[second] - 1 - start[second]);
  start[second] += more;
  remaining_ -= more * length;
  return 1 + more;
}

}  // namespace portbench::detail
