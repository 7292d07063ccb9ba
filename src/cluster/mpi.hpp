#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace portbench::cluster {

/// An MPI handle. Open MPI's are addresses and MPICH's are 32-bit numbers. Both are passed in one
/// register, and on a little-endian machine this type also receives either.
using MpiHandle = std::uintptr_t;

/// Some ranks, all of which make each call. They sleep while they wait, so that a waiting
/// supervisor takes no time from a worker. Waits throw Interrupted, and failures RunError.
class Communicator {
 public:
  enum class To { first, all };

  /// Loads MPI and starts it. So the executable needs no MPI until it is asked for.
  static Communicator start();
  /// Only after all has gone well: the launcher ends the others if a rank exits without it.
  static void finish();

  int rank() const;
  int size() const;

  /// Those on the caller's node.
  Communicator node() const;

  std::int64_t least(std::int64_t value) const;
  /// Each rank's text, in order: for rank 0 alone, or for all.
  std::vector<std::string> gather(const std::string& text, To receivers = To::first) const;

 private:
  explicit Communicator(MpiHandle handle) : handle_(handle) {}

  MpiHandle handle_;
};

}  // namespace portbench::cluster
