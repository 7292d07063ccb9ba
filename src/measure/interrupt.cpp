#include "portbench/measure/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace portbench::measure {
namespace {

std::atomic<int> received{0};

void note(int signal) { received = signal; }

}  // namespace

void catch_interrupts() {
  std::signal(SIGINT, note);
  std::signal(SIGTERM, note);
}

void throw_if_interrupted() {
  if (const int signal = received; signal != 0) throw Interrupted(signal);
}

}  // namespace portbench::measure
