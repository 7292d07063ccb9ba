#pragma once

#include "portbench/kernels/arrays/array.hpp"

namespace portbench::kernels {

/// Checks C = A B in quadratic time, by Freivalds's method: for a random vector r, C r must equal
/// A (B r). `a` and `b` hold their last patterns, whose values are at most 1 in size unless the
/// check is exact. An exact check is for whole numbers whose sums round nowhere.
bench::Outcome check_product(Target& target, const Array& a, const Array& b, const Array& c,
                             bool is_exact);

}  // namespace portbench::kernels
