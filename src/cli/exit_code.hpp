#pragma once

#include <vector>

#include "portbench/results/result.hpp"

namespace portbench::cli {

enum class ExitCode {
  passed = 0,
  bad_usage = 2,
  wrong_answer = 3,
  could_not_run = 4,
  interrupted = 130,
  terminated = 143,
};

/// A wrong answer comes before a case that could not run.
ExitCode exit_code_for(const std::vector<results::CaseResult>& cases);

ExitCode exit_code_for_signal(int signal);

}  // namespace portbench::cli
