#pragma once

#include <vector>

#include "portbench/results/result.hpp"

namespace portbench::cli {

enum class ExitCode {
  passed = 0,
  not_met = 1,  ///< a regression, a missing case, or a specification
  bad_usage = 2,
  wrong_answer = 3,
  could_not_run = 4,
  inconclusive = 5,
  interrupted = 130,
  terminated = 143,
};

/// Of the outcomes of cases: 3 comes before 4, 4 before 1, and 1 before 5.
ExitCode graver(ExitCode a, ExitCode b);

ExitCode exit_code_for(const std::vector<results::CaseResult>& cases);

ExitCode exit_code_for_signal(int signal);

}  // namespace portbench::cli
