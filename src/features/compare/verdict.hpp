#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "portbench/base/statistics.hpp"
#include "portbench/results/differences.hpp"

// What `gate` and `compare` find.
namespace portbench::compare {

/// Worst first.
enum class Verdict { failed, slower, missing, inconclusive, faster, added, same };

const std::string& name_of(Verdict verdict);

/// The new time over the base time, and its interval.
struct Ratio {
  double value = 1;
  double low = 1;
  double high = 1;

  static Ratio from_logarithm(double value, double below, double above);
};

/// `slower` or `faster` if the ratio is past the threshold and its interval leaves out 1. Else
/// `same`, if the interval leaves out a slowdown past the threshold.
Verdict judge(const Ratio& ratio, double threshold);

struct Finding {
  std::string id;
  std::optional<int> device;
  Verdict verdict = Verdict::inconclusive;
  std::optional<Ratio> ratio;
  std::optional<double> base_seconds;
  std::optional<double> new_seconds;
  int processes = 0;   ///< on the side that has fewer
  bool wrong = false;  ///< it failed by a wrong answer
  std::string reason;
  std::optional<double> detectable;  ///< by a calibration: the least slowdown that it would catch
  /// In place of the times, where a command is judged by a figure that it prints.
  std::optional<double> base_value;
  std::optional<double> new_value;
  std::optional<std::int64_t> longest_stretch;  ///< of consecutive runs that a gate timed on a side
};

/// What fails a comparison, besides `slower`.
struct Policy {
  double threshold = 0.05;
  bool allow_missing = false;
  bool allow_failed = false;
  bool strict = false;

  bool fails(Verdict verdict) const;
};

struct Comparison {
  Policy policy;
  std::string base_name;
  std::string new_name;
  std::vector<results::Difference> differences;  ///< between the machines or builds
  std::vector<std::string> notes;
  std::vector<std::string> unread;  ///< parts of the input that may bear on it, with the reasons
  std::string gate_command;         ///< that would settle `largest_doubt`
  std::vector<Finding> findings;
  bool complete = true;
  bool higher_is_better = false;  ///< of the findings' values
  // For a history.
  std::string started;  ///< as in a result
  std::string base_commit;
  std::string new_commit;

  /// The inconclusive case that looks slowest, if it looks slower than the threshold allows.
  const Finding* largest_doubt() const;
};

void sort_worst_first(std::vector<Finding>& findings);

}  // namespace portbench::compare
