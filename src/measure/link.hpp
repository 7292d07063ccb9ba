#pragma once

#include <stdexcept>

#include "portbench/measure/protocol.hpp"

namespace portbench::measure {

/// The worker crashed, or did not answer in time.
class WorkerLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class TimedOut : public WorkerLost {
 public:
  TimedOut() : WorkerLost("timed out") {}
};

std::string timeout_advice(double timeout_seconds);

struct Answer {
  Reply reply;
  double wall_seconds = 0;
};

/// The way to a worker. Tests put a fake behind it.
class Link {
 public:
  Link() = default;
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  virtual ~Link() = default;

  /// Starts a worker if there is none. Throws WorkerLost or Interrupted.
  virtual Answer call(const Request& request, double timeout_seconds) = 0;

  /// Stops an idle worker's threads until the next call.
  virtual void hold() {}

  /// Ends the worker, so that the next call gets a fresh one.
  virtual void drop() = 0;
};

}  // namespace portbench::measure
