#pragma once

#include "portbench/cli/execution.hpp"
#include "portbench/cluster/ranks.hpp"

namespace portbench::cli {

/// What tells `run` from `health`. Both keep a journal and a result file, alone or as MPI ranks.
struct Job {
  std::function<results::Result()> start;  ///< gives the result without its cases
  std::function<plan::Plan(const machine::Machine&, plan::Alignment)> make_plan;
  /// `rank` is null outside an MPI job.
  std::function<Runner(const plan::Plan&, cluster::Rank* rank)> runner;
  std::function<judge::Judgement(const results::Result&)> judge;
};

/// Plans, measures, saves and prints.
ExitCode launch(RunRequest request, const Job& job, const bench::Catalog& catalog);

}  // namespace portbench::cli
