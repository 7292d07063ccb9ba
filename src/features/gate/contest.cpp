#include "portbench/gate/contest.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>

#include "portbench/base/errors.hpp"
#include "portbench/gate/harness.hpp"

namespace portbench::gate {

void require_executable(const std::string& file, const std::string& role) {
  const auto refusal = [&](const std::string& cause) {
    return base::UsageError(fmt::format("the {} {} {}", role, file, cause));
  };
  if (access(file.c_str(), F_OK) != 0)
    throw refusal("cannot be found: " + std::generic_category().message(errno));
  if (std::filesystem::is_directory(file)) throw refusal("is a folder; name the executable in it");
  if (access(file.c_str(), X_OK) != 0)
    throw refusal("is not executable; for stored results, use compare");
}

Invocation invocation_of(const Contestant& contestant, Side side,
                         const std::vector<std::string>& arguments) {
  // The shell makes way for a lone command, so that the process that is watched is the program.
  const std::string& line = contestant.program;
  const bool is_lone =
      line.find_first_of(";&|()\n") == std::string::npos && line.find('=') >= line.find(' ');
  Invocation invocation{shell_arguments(is_lone ? "exec " + line : line, arguments),
                        contestant.tree, contestant.environment()};
  if (!contestant.tree.empty()) return invocation;
  require_executable(contestant.program, side == baseline ? "baseline" : "candidate");
  invocation.arguments = arguments;
  invocation.arguments.insert(invocation.arguments.begin(), contestant.program);
  return invocation;
}

}  // namespace portbench::gate
