#pragma once

#include "portbench/kernels/form/elementwise.hpp"
#include "portbench/portable/blas.hpp"

namespace portbench::kernels {

/// for (i) y[i] = alpha * y[i];
struct Scale {
  static constexpr ArrayKernel kernel{.name = "scale",
                                      .family = "blas",
                                      .summary = "y = alpha y",
                                      .inputs = 0,
                                      .outputs = 1,
                                      .passes = 2,
                                      .flops = 1,
                                      .headline = 6};
  static constexpr std::array names{"y"};
  static constexpr int roundings = 0;

  /// The one factor that changes the data and keeps them normal through any number of runs.
  static constexpr float alpha = -1;

  static double reference(double y) { return alpha * y; }

  template <class T>
  PORTBENCH_FUNCTION T operator()(T y) const noexcept {
    return T{alpha} * y;
  }

  static void tuned(const auto& exec, const auto& y) { scale(exec, float{alpha}, y); }

  template <class T>
  static void vendor(Vendor<T>& library, T* y) {
    library.scale(alpha, y);
  }
};

}  // namespace portbench::kernels
