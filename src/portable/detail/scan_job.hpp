#pragma once

#include "portbench/portable/config.hpp"

namespace portbench::detail {

/// `output` is `input` itself, or lies apart from it.
template <class T>
struct ScanJob {
  T* output;
  const T* input;
  Index output_stride;
  Index input_stride;
  Index count;
  bool is_inclusive;
};

}  // namespace portbench::detail
