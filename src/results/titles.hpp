#pragma once

#include "portbench/results/result.hpp"

namespace portbench::results {

using bench::Merit;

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

/// GB/s, GFLOP/s, M items/s or runs/s.
const base::Unit& unit_of(Merit merit);

/// "3400.0 GB/s", "12.50 M items/s".
std::string rate_text(double rate, Merit merit);

}  // namespace portbench::results
