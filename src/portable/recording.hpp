#pragma once

#include <functional>
#include <utility>

namespace portbench {

/// A sequence of calls that `exec.record(work)` has kept. Calling it starts them all, in order with
/// the other work of that execution space. A GPU starts them with a single launch.
///
/// On a GPU `work` is called once, while it is recorded, and on the CPU at each replay. So it must
/// only start loops and copies, with the same arguments each time; values that change belong in
/// views. A recording holds a copy of `work`, and with it the views that it captured by value.
class Recording {
 public:
  explicit Recording(std::function<void()> replay) : replay_(std::move(replay)) {}

  void operator()() const { replay_(); }

 private:
  std::function<void()> replay_;
};

}  // namespace portbench
