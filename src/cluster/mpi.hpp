#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "portbench/cluster/mpi_library.hpp"

namespace portbench::cluster {

/// Some ranks, all of which make each call. They sleep while they wait, so that a waiting
/// supervisor takes no time from a worker. Waits throw Interrupted, and failures RunError.
class Communicator {
 public:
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
  std::vector<std::string> gather(const std::string& text) const;
  std::vector<std::string> gather_everywhere(const std::string& text) const;

 private:
  explicit Communicator(MpiHandle handle) : handle_(handle) {}
  std::vector<std::string> collect(const std::string& text, bool everywhere) const;

  MpiHandle handle_;
};

}  // namespace portbench::cluster
