// A portbench with one more kernel. Try: own_kernel run --kernel hypot --impl all

#include <cmath>

#include "portbench/kernels/own_kernels.hpp"

namespace portbench::kernels {

/// for (i) r[i] = sqrt(x[i]^2 + y[i]^2);
struct Hypot {
  static constexpr ArrayKernel kernel{.name = "hypot",
                                      .family = "own",
                                      .summary = "the lengths of plane vectors",
                                      .inputs = 2,
                                      .outputs = 1,
                                      .passes = 3,
                                      .vendors = Vendors::none};
  /// The output first.
  static constexpr std::array names{"r", "x", "y"};
  /// The most that any operand goes through, which sets the tolerance.
  static constexpr int roundings = 3;

  /// For the check, on the host. Values whose squares overflow do so here too.
  static double reference(double x, double y) { return std::sqrt(x * x + y * y); }

  /// For `indexed`, `static` and `raw`.
  template <class T>
  PORTBENCH_FUNCTION T operator()(T x, T y) const {
    return static_cast<T>(std::sqrt(double{x} * x + double{y} * y));
  }

  static void tuned(const auto& exec, const auto& r, const auto& x, const auto& y) {
    transform(exec, r, Hypot{}, x, y);
  }
};

template <>
void add_own_kernels<CompiledBackend>(bench::Catalog& catalog) {
  add<Elementwise<Hypot>, CompiledBackend>(catalog);
}

}  // namespace portbench::kernels
