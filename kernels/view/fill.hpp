#pragma once

#include "portbench/kernels/form/elementwise.hpp"
#include "portbench/portable/deep_copy.hpp"

namespace portbench::kernels {

/// for (i) a[i] = value;
struct Fill {
  static constexpr ArrayKernel kernel{.name = "fill",
                                      .family = "view",
                                      .summary = "a = value",
                                      .inputs = 0,
                                      .outputs = 1,
                                      .passes = 1,
                                      .integers = true,
                                      .vendors = Vendors::none,
                                      .static_ranks = no_static_ranks};
  static constexpr std::array names{"a"};
  static constexpr int roundings = 0;

  /// Not zero, which hardware and compilers treat apart.
  static constexpr std::uint8_t value = 93;

  static double reference() { return value; }

  PORTBENCH_FUNCTION std::uint8_t operator()() const noexcept { return value; }

  static void tuned(const auto& exec, const auto& a) { deep_copy(exec, a, std::uint8_t{value}); }
};

}  // namespace portbench::kernels
