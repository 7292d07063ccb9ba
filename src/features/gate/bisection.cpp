#include "portbench/gate/bisection.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace portbench::gate {
namespace {

/// Budgets for one step, each tried if the one before has not settled it.
constexpr std::array efforts{1.0, 2.0, 4.0};
/// After this many commits that sampling could not place, the slowdown is taken to be gradual.
constexpr std::size_t most_unsettled = 3;

class Search {
 public:
  Search(double threshold, const Probe& probe, Bisection& state)
      : threshold_(threshold), probe_(probe), state_(state) {}

  void run() {
    while (unsettled_ < most_unsettled) {
      const std::optional<std::size_t> middle = next_commit();
      if (!middle) break;
      std::string obstacle = probe_.obstacle(*middle);
      if (obstacle.empty()) obstacle = place(*middle);
      if (!obstacle.empty()) state_.left_out[*middle] = obstacle;
    }
    if (state_.range.second == state_.range.first + 1) confirm();
  }

 private:
  /// The middle of the longest stretch of commits in the range that have not been tried.
  std::optional<std::size_t> next_commit() const {
    const auto [first, last] = state_.range;
    Probe::Pair widest{first, first};
    for (std::size_t from = first, to = first + 1; to <= last; ++to) {
      if (to < last && !state_.left_out.contains(to)) continue;
      if (to - from > widest.second - widest.first) widest = {from, to};
      from = to;
    }
    if (widest.second - widest.first < 2) return std::nullopt;
    return (widest.first + widest.second) / 2;
  }

  /// Half of the step, so that a step just over the user's threshold can still be found.
  double step_threshold() const { return std::min(threshold_, std::sqrt(step_) - 1); }

  /// Moves one end of the range to `middle`, or says why it cannot.
  std::string place(std::size_t middle) {
    const std::vector<Probe::Pair> parts{{state_.range.first, middle},
                                         {middle, state_.range.second}};
    for (const double effort : efforts) {
      const std::vector<compare::Finding> findings = probe_.gate(parts, step_threshold(), effort);
      for (const compare::Finding& finding : findings) {
        if (!finding.ratio) return finding.reason.empty() ? "it lacks the case" : finding.reason;
      }
      const std::size_t larger = findings[1].ratio->value > findings[0].ratio->value ? 1 : 0;
      if (findings[larger].verdict != compare::Verdict::slower) continue;
      if (findings[1].verdict == compare::Verdict::faster && finds_later_slowdown(middle))
        return {};
      if (compare::verdict_of(*findings[1 - larger].ratio, threshold_) == compare::Verdict::slower)
        state_.other_slowdowns.push_back(parts[1 - larger]);
      state_.range = parts[larger];
      state_.finding = findings[larger];
      probe_.narrowed(state_.range);
      return {};
    }
    ++unsettled_;
    return "it could not be told from either end";
  }

  /// `peak` is slower than the range's end, so some of the slowdown before it was taken back. If
  /// all of it was, a commit after the fall is faster than the end, and the range starts there.
  bool finds_later_slowdown(std::size_t peak) {
    for (std::size_t low = peak, high = state_.range.second; high - low > 1;) {
      const std::size_t middle = (low + high) / 2;
      const Probe::Pair rest{middle, state_.range.second};
      const compare::Finding finding = probe_.obstacle(middle).empty()
                                           ? probe_.gate({rest}, step_threshold(), 2).front()
                                           : compare::Finding{};
      if (finding.verdict == compare::Verdict::slower) {
        state_.range = rest;
        state_.finding = finding;
        probe_.narrowed(rest);
        return true;
      }
      (finding.verdict == compare::Verdict::faster ? low : high) = middle;
    }
    return false;
  }

  /// The steps picked the larger of two noisy ratios, so the verdict needs samples of its own.
  void confirm() {
    for (const double effort : efforts) {
      const compare::Finding finding =
          probe_.gate({state_.range}, step_threshold(), effort).front();
      if (finding.verdict == compare::Verdict::inconclusive) continue;
      state_.is_named = finding.verdict == compare::Verdict::slower;
      if (state_.is_named) state_.finding = finding;
      break;
    }
    if (state_.is_named) return;
    // Some step went wrong, and it is not known which.
    state_.range = whole_.range;
    state_.finding = whole_.finding;
  }

  double threshold_;
  const Probe& probe_;
  Bisection& state_;
  Bisection whole_ = state_;
  double step_ = state_.finding.ratio->value;
  std::size_t unsettled_ = 0;
};

}  // namespace

void bisect(std::size_t commits, const compare::Finding& ends, double threshold, const Probe& probe,
            Bisection& bisection) {
  bisection = {.range = {0, commits - 1}, .finding = ends};
  Search(threshold, probe, bisection).run();
}

}  // namespace portbench::gate
