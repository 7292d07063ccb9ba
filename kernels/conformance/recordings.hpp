#pragma once

#include "portbench/kernels/conformance/suite.hpp"
#include "portbench/portable/blas.hpp"

namespace portbench::kernels::conformance {

template <class Exec>
void recording_runs_at_each_replay(const Exec& exec) {
  const auto y = holding<double>(exec, {1, 2, 3});
  const Recording step = exec.record(
      [exec, y, x = holding<double>(exec, {1, 0, 1}), alpha = On<double, Exec, 0>("alpha")] {
        dot_into(exec, alpha, x, y);
        axpby(exec, alpha, x, 1.0, y);
      });
  expect_values("y after the recording", memory_of(exec, y), {1, 2, 3});
  step();
  step();
  expect_values("y after two replays", memory_of(exec, y), {17, 2, 19});
}

/// A GPU refuses it while it records. The CPU has nothing to refuse.
template <class Exec>
void recording_that_waits(const Exec& exec) {
  const auto x = holding<double>(exec, {3, 4});
  bool is_refused = false;
  try {
    exec.record([&] { dot(exec, x, x); });
  } catch (const BackendError&) {
    is_refused = true;
  }
  expect("only a GPU refuses to record a wait", is_refused != Exec::memory_space::host_accessible);
  expect_equal("a dot afterwards", dot(exec, x, x), 25);
}

template <class Exec>
void add_recording_checks(Suite<Exec>& suite) {
  suite.add("recording/replays", recording_runs_at_each_replay);
  suite.add("recording/wait", recording_that_waits);
}

}  // namespace portbench::kernels::conformance
