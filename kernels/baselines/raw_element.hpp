#pragma once

#include <array>

#include "portbench/portable/config.hpp"

// The statements inside the `raw` loops, on bare pointers.
namespace portbench::kernels {

template <bool InPlace, class Op, class T, std::size_t Count>
PORTBENCH_FUNCTION void raw_assign(const Op& op, T* out, const std::array<const T*, Count>& in,
                                   Index i) {
  if constexpr (Count == 0 && InPlace) {
    out[i] = op(out[i]);
  } else if constexpr (Count == 0) {
    out[i] = op();
  } else if constexpr (Count == 1 && InPlace) {
    out[i] = op(in[0][i], out[i]);
  } else if constexpr (Count == 1) {
    out[i] = op(in[0][i]);
  } else {
    out[i] = op(in[0][i], in[1][i]);
  }
}

/// x[i] y[i], or with one array its square.
template <class T, std::size_t Count>
PORTBENCH_FUNCTION double raw_product(const std::array<const T*, Count>& in, Index i) {
  return static_cast<double>(in[0][i]) * static_cast<double>(in[Count - 1][i]);
}

}  // namespace portbench::kernels
