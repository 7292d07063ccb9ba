#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "portbench/bench/shared_library.hpp"

namespace portbench::cluster {

/// An MPI handle. Open MPI's are addresses and MPICH's are 32-bit numbers. Both are passed in one
/// register, and on a little-endian machine this type also receives either.
using MpiHandle = std::uintptr_t;

/// One of the two binary interfaces, with the constants that portbench needs: that of Open MPI 3 to
/// 5, or that of MPICH, which Intel MPI, Cray MPICH and MVAPICH share.
struct MpiLibrary {
  /// Of the family that launched this process, or the file that PORTBENCH_MPI names. Throws
  /// Unavailable.
  static const MpiLibrary& get();

  bench::SharedLibrary code;
  MpiHandle world;
  MpiHandle no_info;
  MpiHandle no_status;
  MpiHandle byte;
  MpiHandle int32;
  MpiHandle int64;
  MpiHandle minimum;
  int same_memory;  ///< MPI_COMM_TYPE_SHARED
};

/// How many ranks the launcher says it has started, if it says.
std::optional<int> launched_ranks();

}  // namespace portbench::cluster
