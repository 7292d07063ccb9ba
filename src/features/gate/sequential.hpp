#pragma once

#include <optional>
#include <vector>

#include "portbench/compare/verdict.hpp"

namespace portbench::gate {

/// The evidence on one case of a gate, which grows by rounds until it gives a verdict.
///
/// Each look at it is one more chance of a false alarm. So it is looked at only after 5, 8, 12, 18
/// rounds and so on, and once at the end; and look k gets 1 / (k (k + 1)) of the case's risk, which
/// adds up to less than the whole.
///
/// A round's typical ratio comes from medians, which ignore a busy machine's interruptions but also
/// a cost that falls on a few runs. A round may therefore bring the ratio of the mean times too.
/// Those decide the case once they are shown to differ from the typical ratios, or to be slower.
class Rounds {
 public:
  static constexpr int first_look = 5;

  /// Without `looks_early` it takes one look, at the end.
  Rounds(double threshold, std::size_t cases, bool looks_early);

  /// The logarithms of one round's ratios.
  void add(double typical, std::optional<double> of_means = {});

  int count() const { return static_cast<int>(typical_.size()); }
  bool decided() const { return decision_.has_value(); }
  /// True for the first round, and then for as long as the means seem to tell another story.
  bool wants_means() const;
  /// Whether `ratio` is that of the means.
  bool is_judged_by_means() const;

  /// Nothing before two rounds.
  std::optional<compare::Ratio> ratio() const;

  /// The slowdown that as many rounds would tell from none about 95 times in 100.
  std::optional<double> detectable() const;

  /// For a figure that may be a rate: it is the same only once a fall is ruled out too.
  bool looks_both_ways = false;

 private:
  struct Look {
    compare::Ratio ratio;
    bool is_of_means = false;
  };

  double risk_of_look() const;
  Look look() const;

  double threshold_;
  double risk_;
  bool looks_early_;
  std::vector<double> typical_;
  std::vector<double> of_means_;
  std::vector<double> excesses_;  ///< of each of those over its round's typical ratio
  int looks_ = 0;
  int next_look_ = first_look;
  std::optional<Look> decision_;
};

}  // namespace portbench::gate
