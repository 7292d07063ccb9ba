#pragma once

#include <optional>

#include "portbench/portable/detail/walk.hpp"

namespace portbench::detail {

/// Operands with different fastest dimensions, seen as a matrix and its transpose. Short dimensions
/// are grouped, so that runs are long on both sides at any rank. In both walks, operand 0 is the
/// walk's first and operand 1 the one that crosses it.
struct Matrix {
  Walk written;    ///< the rows, which are evenly spaced in the first operand
  Walk read;       ///< the columns: all other dimensions, the crossing operand's fastest first
  Index read_run;  ///< so many columns in a row are evenly spaced in the crossing operand
  int run_rank;    ///< and they are so many dimensions
  int crossing;    ///< that operand's number in the walk
};

/// Nothing unless exactly one operand differs from the first in its
/// strides, and has another fastest dimension.
std::optional<Matrix> as_matrix(const Walk& walk);

}  // namespace portbench::detail
