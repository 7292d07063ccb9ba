#pragma once

#include "portbench/offers/platforms.hpp"

namespace portbench::offers {

struct Roof {
  double rate;
  bool is_measured;  ///< otherwise the hardware's attributes promise it
};

/// A platform's kernels that declare flops, under the limits of its memory and its arithmetic.
struct Roofline {
  struct Point {
    const Figure* figure;
    double flops_per_byte;
    double flops_per_second;
    /// Its rate over the roof at its intensity. Nothing if that roof is unknown, or does not bind
    /// it.
    std::optional<double> share;
  };

  std::optional<Roof> memory;
  std::map<std::string, Roof> arithmetic;  ///< of the vector units, by type
  /// For each kernel and type, its plainest case; and each case of a probe of the arithmetic.
  std::vector<Point> points;
};

/// A roof is the best that was measured, or else what the attributes promise.
Roofline roofline_of(const Platform& platform);

}  // namespace portbench::offers
