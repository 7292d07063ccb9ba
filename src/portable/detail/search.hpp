#pragma once

#include "portbench/portable/config.hpp"

namespace portbench::detail {

/// How many of `count` sorted elements are less than `value`. The comparisons feed no branch, so
/// none is mispredicted, and both possible next probes are fetched meanwhile.
template <class T>
Index count_less(const T* data, Index count, const T& value) {
  if (count == 0) return 0;
  const T* first = data;
  while (count > 1) {
    const Index half = count / 2;
    count -= half;
    __builtin_prefetch(first + count / 2);
    __builtin_prefetch(first + half + count / 2);
    first += first[half] < value ? half : 0;
  }
  return first - data + (*first < value ? 1 : 0);
}

}  // namespace portbench::detail
