#pragma once

#include <exception>

// What signals do to a command: ending it, and pausing it.
namespace portbench::base {

/// Ctrl-C or SIGTERM arrived.
class Interrupted : public std::exception {
 public:
  explicit Interrupted(int signal) : signal_(signal) {}
  int signal() const { return signal_; }
  const char* what() const noexcept override { return "interrupted"; }

 private:
  int signal_;
};

/// From now on SIGINT and SIGTERM are noted, and end the process only through `Interrupted`. A
/// system call that is waiting when one arrives fails with EINTR.
void catch_interrupts();
void throw_if_interrupted();
/// The signal that has arrived, or 0.
int interrupting_signal();

/// Measures time without the pauses that Ctrl-Z or a batch scheduler imposes. It leaves out the
/// whole interval between two readings in which the process was stopped, so read it several times a
/// second.
class ActiveClock {
 public:
  ActiveClock();
  double seconds();

 private:
  double last_reading_;
  int continuations_;
  double total_ = 0;
};

}  // namespace portbench::base
