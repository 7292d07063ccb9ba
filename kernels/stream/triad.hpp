#pragma once

#include "portbench/kernels/form/elementwise.hpp"

namespace portbench::kernels {

/// for (i) a[i] = b[i] + scalar * c[i];
struct Triad {
  static constexpr ArrayKernel kernel{.name = "triad",
                                      .family = "stream",
                                      .summary = "a = b + s c",
                                      .inputs = 2,
                                      .outputs = 1,
                                      .passes = 3,
                                      .vendors = Vendors::gpu,
                                      .flops = 2,
                                      .headline = 1,
                                      .mixes_layouts = true};
  /// The output first.
  static constexpr std::array names{"a", "b", "c"};
  /// The most that any operand goes through, which sets the tolerance.
  static constexpr int roundings = 2;
  /// Exact in every type.
  static constexpr float scalar = 0.4375F;

  /// For the check, on the host.
  static double reference(double b, double c) { return b + scalar * c; }

  /// For `indexed`, `static` and `raw`.
  template <class T>
  PORTBENCH_FUNCTION T operator()(T b, T c) const noexcept {
    return b + T{scalar} * c;
  }

  static void tuned(const auto& exec, const auto& a, const auto& b, const auto& c) {
    transform(exec, a, Triad{}, b, c);
  }

  template <class T>
  static void vendor(Vendor<T>& library, T* a, const T* b, const T* c) {
    library.combine(a, 1, b, scalar, c);
  }
};

}  // namespace portbench::kernels
