#pragma once

#include <span>
#include <vector>

namespace portbench::base {

// Each needs at least one value; `variance` needs two.
double median(std::vector<double> values);
double mean(std::span<const double> values);
double variance(std::span<const double> values);

/// The value that Student's t exceeds with this probability.
double t_exceeded(double probability, double freedom);

/// A figure and how well it is known.
struct Estimate {
  double value = 0;
  double error = 0;  ///< the standard error
  double freedom = 0;

  /// The truth lies further than this on one given side with probability `risk`.
  double margin(double risk) const { return error * t_exceeded(risk, freedom); }
};

/// Without the lowest and highest 15%, so that one odd process cannot blur the rest. The error is
/// Tukey and McLaughlin's. Needs two values.
Estimate trimmed_mean(std::vector<double> values);

/// The mean of `after` less that of `before`, by Welch. Needs two values in each.
Estimate difference_of_means(std::span<const double> before, std::span<const double> after);

/// The chance that a whole comparison calls any case slower that is not.
inline constexpr double false_alarm_risk = 0.01;

/// By how much two processes of unchanged code may differ, where too few were run to tell. On a
/// shared two-core machine their medians were 7 to 26% apart.
inline constexpr double default_noise = 0.3;

/// The smallest slowdown that counts, unless the user gives another.
inline constexpr double default_threshold = 0.05;

struct Summary {
  double min = 0;
  double mean = 0;
  double max = 0;
  double median = 0;

  double spread() const { return (max - min) / mean; }
  static Summary of(const std::vector<double>& values);
};

}  // namespace portbench::base
