#pragma once

#include "portbench/kernels/form/elementwise.hpp"
#include "portbench/portable/blas.hpp"

namespace portbench::kernels {

/// for (i) y[i] = alpha * x[i] + beta * y[i];
struct Axpby {
  static constexpr ArrayKernel kernel{.name = "axpby",
                                      .family = "blas",
                                      .summary = "y = alpha x + beta y",
                                      .inputs = 1,
                                      .outputs = 1,
                                      .passes = 3,
                                      .flops = 3,
                                      .headline = 5,
                                      .mixes_layouts = true};
  static constexpr std::array names{"y", "x"};
  static constexpr int roundings = 2;

  // One run changes every element, and endless runs settle at 4.4 x.
  static constexpr float alpha = 2.75F;
  static constexpr float beta = 0.375F;

  static double reference(double x, double y) { return alpha * x + beta * y; }

  template <class T>
  PORTBENCH_FUNCTION T operator()(T x, T y) const noexcept {
    return T{alpha} * x + T{beta} * y;
  }

  static void tuned(const auto& exec, const auto& y, const auto& x) {
    axpby(exec, float{alpha}, x, float{beta}, y);
  }

  template <class T>
  static void vendor(Vendor<T>& library, T* y, const T* x) {
    library.combine(y, alpha, x, beta, y);
  }
};

}  // namespace portbench::kernels
