#pragma once

#include "portbench/kernels/form/elementwise.hpp"

namespace portbench::kernels {

/// for (i) c[i] = a[i] + b[i];
struct Add {
  static constexpr ArrayKernel kernel{.name = "add",
                                      .family = "stream",
                                      .summary = "c = a + b",
                                      .inputs = 2,
                                      .outputs = 1,
                                      .passes = 3,
                                      .vendors = Vendors::gpu,
                                      .flops = 1,
                                      .headline = 4,
                                      .mixes_layouts = true};
  static constexpr std::array names{"c", "a", "b"};
  static constexpr int roundings = 1;

  static double reference(double a, double b) { return a + b; }

  template <class T>
  PORTBENCH_FUNCTION T operator()(T a, T b) const noexcept {
    return a + b;
  }

  static void tuned(const auto& exec, const auto& c, const auto& a, const auto& b) {
    transform(exec, c, Add{}, a, b);
  }

  template <class T>
  static void vendor(Vendor<T>& library, T* c, const T* a, const T* b) {
    library.combine(c, 1, a, 1, b);
  }
};

}  // namespace portbench::kernels
