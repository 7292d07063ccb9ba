#pragma once

#include <filesystem>

#include "portbench/cli/command.hpp"
#include "portbench/plan/plan.hpp"
#include "portbench/plan/request.hpp"
#include "portbench/results/result.hpp"

// From the command line to a value. The code that runs a request never sees the arguments.
namespace portbench::cli {

/// The sweeps that the config and the flags select. Without a config or a kernel they are those of
/// the built-in config `usual`, or all kernels in an executable that lacks the built-in ones.
plan::Sweeps selected_sweeps(const Arguments& arguments, const bench::Catalog& catalog,
                             const std::string& usual);

/// What `run`, `validate` or `health` was asked to do.
struct RunRequest {
  enum class Launch {
    alone,         ///< one device after another
    together,      ///< all GPUs at once
    mpi,           ///< as one rank of a job that writes one file
    mpi_per_node,  ///< as one rank of a job that writes a file for each node
  };

  plan::Request cases;
  std::vector<std::string> command;  ///< as it was typed
  std::string format;
  std::optional<std::filesystem::path> out;
  Launch launch = Launch::alone;
  std::optional<results::Result> earlier;  ///< the run that `--resume` goes on from
  bool is_verbose = false;
};

// These throw UsageError.
RunRequest read_run_request(const Arguments& arguments, const bench::Catalog& catalog);
RunRequest read_validation_request(const Arguments& arguments, const bench::Catalog& catalog,
                                   const std::vector<std::string>& formats);

RunRequest read_health_request(const Arguments& arguments, const plan::Entries& entries,
                               const std::vector<std::string>& formats);

/// Sweeps as the result file keeps them.
std::vector<results::Sweep> to_stored(const plan::Sweeps& sweeps);

/// Moves the earlier run's cases into `result`, and takes them out of the plan. Those that could
/// not run get another try. Throws UsageError if the two runs must not be mixed.
void carry_over(results::Result earlier, results::Result& result, plan::Plan& plan);

}  // namespace portbench::cli
