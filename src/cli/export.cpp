#include "portbench/cli/commands.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/results/result_file.hpp"

namespace portbench::cli {

ExitCode export_command(const Arguments& arguments) {
  const std::string format = read_format(arguments.flags, result_formats);
  const results::Result result = results::read_result(arguments.input);
  if (!result.complete) tell(arguments.input + " holds an incomplete run");
  print(result, format);
  return ExitCode::passed;
}

}  // namespace portbench::cli
