#pragma once

#include <optional>
#include <vector>

#include "portbench/analysis/verdict.hpp"

namespace portbench::analysis {

/// The evidence on one case of a gate, which grows by rounds until it gives a verdict.
///
/// Each look at it is one more chance of a false alarm. So it is looked at only after 5, 8, 12, 18
/// rounds and so on, and once at the end; and look k gets 1 / (k (k + 1)) of the case's risk, which
/// adds up to less than the whole.
class Rounds {
 public:
  static constexpr int first_look = 5;

  /// Without `looks_early` it takes one look, at the end.
  Rounds(double threshold, std::size_t cases, bool looks_early);

  /// The logarithm of one round's ratio of times.
  void add(double log_ratio);

  int count() const { return static_cast<int>(log_ratios_.size()); }
  bool decided() const { return decision_.has_value(); }

  /// Nothing before two rounds.
  std::optional<Ratio> ratio() const;

  /// The slowdown that as many rounds would tell from none about 95 times in 100.
  std::optional<double> detectable() const;

 private:
  double risk_of_look() const;
  Ratio look() const;

  double threshold_;
  double risk_;
  bool looks_early_;
  std::vector<double> log_ratios_;
  int looks_ = 0;
  int next_look_ = first_look;
  std::optional<Ratio> decision_;
};

}  // namespace portbench::analysis
