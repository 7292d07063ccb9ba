#pragma once

#include <cstdint>
#include <functional>

namespace portbench::measure {

/// Keeps supervisors that measure at once in step: threads for the GPUs of a node, or MPI ranks.
///
/// Each says only how far it has got, and learns how far the slowest has. With that one exchange,
/// it does not matter which wait each is in, so one whose case failed just goes on to a later
/// stage.
class Lockstep {
 public:
  /// All call it; it gives the least of their values.
  using Exchange = std::function<std::int64_t(std::int64_t)>;

  enum class Stage { ready, sampled, powered };

  /// Without an exchange, the supervisor is alone.
  explicit Lockstep(Exchange least = {}) : least_(std::move(least)) {}

  /// Waits for all to have got as far in this process of the current group.
  void await(int process, Stage stage) const { await(position(process, stage)); }

  /// Says whether the caller has taken its samples, and tells whether all have.
  bool all_sampled(int process, bool done) const {
    const std::int64_t goal = position(process, Stage::sampled);
    return least_ ? least_(done ? goal : goal - 1) >= goal : done;
  }

  /// Waits for all to end the current group.
  void next_group() { await(++group_ * group_span); }

 private:
  static constexpr std::int64_t group_span = std::int64_t{1} << 20U;

  std::int64_t position(int process, Stage stage) const {
    return group_ * group_span + 4 * process + static_cast<int>(stage) + 1;
  }

  void await(std::int64_t goal) const {
    while (least_ && least_(goal) < goal) {
    }
  }

  Exchange least_;
  std::int64_t group_ = 0;
};

}  // namespace portbench::measure
