#include "portbench/cli/exit_code.hpp"

#include <algorithm>
#include <csignal>

namespace portbench::cli {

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
