#include "portbench/cli/exit_code.hpp"

#include <algorithm>
#include <csignal>

namespace portbench::cli {

ExitCode graver(ExitCode a, ExitCode b) {
  for (const ExitCode code : {ExitCode::wrong_answer, ExitCode::could_not_run, ExitCode::not_met,
                              ExitCode::inconclusive}) {
    if (a == code || b == code) return code;
  }
  return ExitCode::passed;
}

ExitCode exit_code_for(const std::vector<results::CaseResult>& cases) {
  const auto any = [&](results::Status status) {
    return std::ranges::find(cases, status, &results::CaseResult::status) != cases.end();
  };
  if (any(results::Status::wrong)) return ExitCode::wrong_answer;
  return any(results::Status::error) ? ExitCode::could_not_run : ExitCode::passed;
}

ExitCode exit_code_for_signal(int signal) {
  return signal == SIGINT ? ExitCode::interrupted : ExitCode::terminated;
}

}  // namespace portbench::cli
