#pragma once

#include "portbench/kernels/form/elementwise.hpp"

namespace portbench::kernels {

/// for (i) b[i] = scalar * c[i];
struct Mul {
  static constexpr ArrayKernel kernel{.name = "mul",
                                      .family = "stream",
                                      .summary = "b = s c",
                                      .inputs = 1,
                                      .outputs = 1,
                                      .passes = 2,
                                      .flops = 1,
                                      .headline = 3,
                                      .mixes_layouts = true};
  static constexpr std::array names{"b", "c"};
  static constexpr int roundings = 1;
  static constexpr float scalar = 0.4375F;

  static double reference(double c) { return scalar * c; }

  template <class T>
  PORTBENCH_FUNCTION T operator()(T c) const noexcept {
    return T{scalar} * c;
  }

  static void tuned(const auto& exec, const auto& b, const auto& c) {
    transform(exec, b, Mul{}, c);
  }

  template <class T>
  static void vendor(Vendor<T>& library, T* b, const T* c) {
    library.multiply(b, scalar, c);
  }
};

}  // namespace portbench::kernels
