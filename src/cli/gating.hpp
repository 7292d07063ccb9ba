#pragma once

#include <memory>
#include <optional>

#include "portbench/cli/command.hpp"
#include "portbench/gate/builds.hpp"
#include "portbench/gate/gate.hpp"
#include "portbench/gate/harness.hpp"

// What `gate` and `bisect` share.
namespace portbench::cli {

/// `own`, followed by the options that choose a harness and build revisions.
std::vector<Option> gating_options(std::vector<Option> own);

/// How the sides are to be measured and judged, as the arguments say. Throws UsageError.
class Gating {
 public:
  Gating(const Arguments& arguments, const bench::Catalog& catalog);
  Gating(const Gating&) = delete;
  Gating& operator=(const Gating&) = delete;

  const plan::Request& request() const { return request_; }
  bool drives_workers() const { return drives_workers_; }
  double threshold() const { return threshold_; }

  gate::Field field_of(const gate::Contestants& contestants);
  /// The user's budget, or the one that suits these cases.
  double budget_for(const gate::Field& field) const;

  /// Plays the contests under a progress bar.
  gate::Outcome play(const gate::Contests& contests, gate::Terms terms);

 private:
  bool drives_workers_;
  plan::Request request_;
  double threshold_ = base::default_threshold;
  std::optional<double> budget_seconds_;
  std::optional<double> seconds_a_case_;
  gate::Harness harness_;
  gate::Waiting waiting_;
};

/// Makes contestants of commits, as `--build`, `--program` and `--builds` say.
class Revisions {
 public:
  explicit Revisions(const Arguments& arguments);

  const gate::Repository& repository() const { return repository_; }
  /// Throws BuildFailed.
  gate::Contestant contestant(const std::string& commit) const;

 private:
  std::string program_;
  gate::Repository repository_;
  gate::Builds builds_;
};

/// The settings of an option that takes NAME=VALUE.
measure::Environment read_variables(const Arguments& arguments, const std::string& option);

}  // namespace portbench::cli
