#include "portbench/cli/program.hpp"

#include <csignal>

#include "portbench/cli/commands.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/machine/affinity.hpp"
#include "portbench/measure/worker.hpp"

namespace portbench::cli {
namespace {

ExitCode dispatch(const Arguments& arguments, const bench::Catalog& catalog) {
  if (arguments.command == "worker") {
    measure::serve(catalog);
    return ExitCode::passed;
  }
  machine::restore_start_affinity();
  std::signal(SIGXFSZ, SIG_IGN);  // a file-size limit is a failed write like any other
  if (arguments.command == "run") return run_command(arguments, catalog);
  if (arguments.command == "validate") return validate_command(arguments, catalog);
  if (arguments.command == "list") return list_command(arguments, catalog);
  if (arguments.command == "devices") return devices_command(arguments, catalog);
  return export_command(arguments);
}

}  // namespace

int run_program(int argc, char** argv, const bench::Catalog& catalog) {
  try {
    const std::optional<Arguments> arguments = parse_arguments(argc, argv);
    return static_cast<int>(arguments ? dispatch(*arguments, catalog) : ExitCode::passed);
  } catch (const bench::UsageError& error) {
    tell(error.what());
    return static_cast<int>(ExitCode::bad_usage);
  } catch (const std::exception& error) {
    tell(error.what());
    return static_cast<int>(ExitCode::could_not_run);
  }
}

}  // namespace portbench::cli
