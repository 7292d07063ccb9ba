#pragma once

#include <random>

#include "portbench/analysis/sequential.hpp"
#include "portbench/gate/sides.hpp"

namespace portbench::gate {

/// One case of a gate, from its first round to its verdict.
class Duel {
 public:
  /// `prepare` has the fault that the candidate gets.
  Duel(const plan::PlannedCase& planned, plan::Sampling sampling, measure::Request prepare,
       analysis::Rounds rounds);

  const plan::PlannedCase& planned() const { return planned_; }
  const analysis::Rounds& rounds() const { return rounds_; }

  bool is_open() const;
  /// It has not had the rounds that it gets whatever the time.
  bool is_owed_rounds() const;
  /// Neither side can run it, and it was not asked for by name.
  bool is_moot() const { return moot_; }

  /// Pairs of samples in random order give one ratio; the first round checks both answers too.
  void play_round(const Links& links, std::mt19937_64& random);

  /// Ends it without a ratio.
  void close(analysis::Verdict verdict, std::string reason, bool wrong = false);

  analysis::Finding finding(double threshold) const;

 private:
  class Round;

  const plan::PlannedCase& planned_;
  plan::Sampling sampling_;
  measure::Request prepare_;
  analysis::Rounds rounds_;
  std::optional<measure::Request> sample_;  ///< the same for both sides
  std::array<std::vector<double>, 2> seconds_;
  std::optional<analysis::Finding> ending_;
  std::string unchecked_;  ///< why the candidate's answer was not fully checked
  bool moot_ = false;
};

}  // namespace portbench::gate
