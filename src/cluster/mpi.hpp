#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace portbench::cluster {

/// An MPI handle. Open MPI's are addresses and MPICH's are 32-bit numbers. Both are passed in one
/// register, and on a little-endian machine this type also receives either.
using MpiHandle = std::uintptr_t;

/// Sleeps between two looks at a message, and longer once many looks have been in vain.
void nap(int naps_so_far);

/// Some ranks, all of which make each call. They sleep while they wait, so that a waiting
/// supervisor takes no time from a worker. Waits throw Interrupted, and failures RunError.
class Communicator {
 public:
  enum class To { first, all };

  /// Loads MPI and starts it. So the executable needs no MPI until it is asked for.
  static Communicator start();
  /// Only after all has gone well: the launcher ends the others if a rank exits without it.
  static void finish();

  /// Keeps the buffers of messages that were given up, which MPI may still touch.
  static void abandon(std::shared_ptr<void> buffers);
  /// MPI would then wait for ever in `finish`.
  static bool has_abandoned();

  int rank() const;
  int size() const;

  /// Those on the caller's node.
  Communicator node() const;

  std::int64_t least(std::int64_t value) const;
  /// Each rank's text, in order: for rank 0 alone, or for all.
  std::vector<std::string> gather(const std::string& text, To receivers = To::first) const;

  // These two spin, as an application's calls do.
  void add_up(const std::int32_t* terms, std::int32_t* sums, int count) const;
  std::int64_t least_at_once(std::int64_t value) const;

 private:
  friend class Messages;

  explicit Communicator(MpiHandle handle) : handle_(handle) {}

  MpiHandle handle_;
};

/// Messages between two ranks that are on their way.
class Messages {
 public:
  Messages(const Communicator& ranks, int partner, int tag);

  void send(const void* data, int bytes);
  void receive(void* data, int bytes);
  /// Moves them on, and tells whether all have arrived.
  bool are_done();

 private:
  using Send = int(const void*, int, MpiHandle, int, int, MpiHandle, MpiHandle*);
  using Receive = int(void*, int, MpiHandle, int, int, MpiHandle, MpiHandle*);
  using Test = int(MpiHandle*, int*, MpiHandle);

  // Looking a function up takes longer than a small message.
  Send* send_;
  Receive* receive_;
  Test* test_;
  MpiHandle byte_;
  MpiHandle no_status_;
  MpiHandle ranks_;
  int partner_;
  int tag_;
  std::vector<MpiHandle> open_;
};

}  // namespace portbench::cluster
