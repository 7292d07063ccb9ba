#pragma once

#include <string>

#include "portbench/results/result.hpp"

namespace portbench::results {

using Unit = bench::Merit;

/// What one run does, in the unit of the case's figure of merit.
inline double work_of(const CaseResult& result) { return result.work(result.merit()); }

/// An axis that `describe` can leave out.
enum Axis : unsigned {
  no_axis = 0,
  impl_axis = 1,
  size_axis = 2,
  threads_axis = 4,
  shape_axes = 8,
  traits_axis = 16,
  params_axis = 32
};

/// A case without its back end, and without what is usual: "KERNEL, IMPL, rank 3".
std::string describe(const CaseResult& result, unsigned without = no_axis);

/// "3400 GB/s", "12.5 M items/s".
std::string rate_text(double rate, Unit unit);

}  // namespace portbench::results
