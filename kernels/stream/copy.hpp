#pragma once

#include "portbench/kernels/form/elementwise.hpp"

namespace portbench::kernels {

/// for (i) c[i] = a[i];
struct Copy {
  static constexpr ArrayKernel kernel{.name = "copy",
                                      .family = "stream",
                                      .summary = "c = a",
                                      .inputs = 1,
                                      .outputs = 1,
                                      .passes = 2,
                                      .integers = true,
                                      .headline = 2,
                                      .mixes_layouts = true};
  static constexpr std::array names{"c", "a"};
  static constexpr int roundings = 0;

  static double reference(double a) { return a; }

  template <class T>
  PORTBENCH_FUNCTION T operator()(T a) const noexcept {
    return a;
  }

  static void tuned(const auto& exec, const auto& c, const auto& a) {
    transform(exec, c, Copy{}, a);
  }

  template <class T>
  static void vendor(Vendor<T>& library, T* c, const T* a) {
    library.copy(c, a);
  }
};

}  // namespace portbench::kernels
