#pragma once

#include "portbench/bench/catalog.hpp"
#include "portbench/compare/verdict.hpp"
#include "portbench/gate/contest.hpp"
#include "portbench/plan/request.hpp"

namespace portbench::gate {

/// What a harness finds to compare between two contestants.
struct Field {
  Contests contests;
  double usual_budget_seconds = 0;
  std::vector<compare::Finding> findings;  ///< that need no sample
  std::vector<results::Difference> differences;
  std::vector<std::string> notes;
  std::array<std::string, 2> commits;  ///< where the programs tell them
};

/// Each case adds this to the budget, unless the user gives one.
inline constexpr double seconds_a_case = 3;

/// Lists the cases of two contestants. Throws UsageError if one is not of the harness's kind.
using Harness = std::function<Field(const Contestants&, const Waiting&)>;

/// Builds of portbench, or of a user's kernels, as workers. Both arguments must outlive it.
Harness portbench_harness(const plan::Request& request, const bench::Catalog& catalog);

struct GbenchOptions {
  std::optional<std::string> filter;
  /// Google Benchmark's flags go into environment variables, which it reads from version 1.5.2 on.
  bool flags_in_environment = false;
};

/// Google Benchmark executables. Each gets `arguments`.
Harness gbench_harness(const plan::Sampling& sampling, const std::vector<std::string>& arguments,
                       const GbenchOptions& options);

/// Matches this name alone, in POSIX's extended syntax, which Google Benchmark takes.
std::string exact_pattern(const std::string& name);

struct CommandOptions {
  std::optional<std::string> metric;  ///< a regular expression; without it, wall time counts
  bool higher_is_better = false;
  bool same_output = false;
};

/// Lines for the shell. Throws UsageError for a `metric` that cannot work.
Harness command_harness(const plan::Sampling& sampling, const std::vector<std::string>& arguments,
                        const CommandOptions& options);

}  // namespace portbench::gate
