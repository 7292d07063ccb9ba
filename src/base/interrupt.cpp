#include "portbench/base/interrupt.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <utility>

namespace portbench::base {
namespace {

/// A frozen cgroup gets no signal when it thaws, so a longer gap between readings is a pause too.
constexpr double longest_gap_seconds = 1;

std::atomic<int> received{0};
std::atomic<int> continued{0};

void handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(signal, &action, nullptr);
}

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM})
    handle(signal, [](int arrived) { received = arrived; }, 0);
  handle(SIGCONT, [](int) { ++continued; }, SA_RESTART);
}

int interrupting_signal() { return received; }

void throw_if_interrupted() {
  if (const int signal = received; signal != 0) throw Interrupted(signal);
}

ActiveClock::ActiveClock() : last_reading_(steady_seconds()), continuations_(continued) {}

double ActiveClock::seconds() {
  const double now = steady_seconds();
  const double gap = now - std::exchange(last_reading_, now);
  const int count = continued;
  if (count == std::exchange(continuations_, count)) total_ += std::min(gap, longest_gap_seconds);
  return total_;
}

}  // namespace portbench::base
