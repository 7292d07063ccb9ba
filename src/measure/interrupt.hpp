#pragma once

#include <exception>

namespace portbench::measure {

/// Ctrl-C or SIGTERM arrived.
class Interrupted : public std::exception {
 public:
  explicit Interrupted(int signal) : signal_(signal) {}
  int signal() const { return signal_; }
  const char* what() const noexcept override { return "interrupted"; }

 private:
  int signal_;
};

/// From now on SIGINT and SIGTERM are noted, and end the process only through `Interrupted`.
void catch_interrupts();
void throw_if_interrupted();

}  // namespace portbench::measure
