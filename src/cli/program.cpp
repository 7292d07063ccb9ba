#include "portbench/cli/program.hpp"

#include <csignal>

#include "portbench/cli/arguments.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/machine/affinity.hpp"
#include "portbench/measure/worker.hpp"

namespace portbench::cli {
namespace {

ExitCode work(const Arguments& /*arguments*/, const bench::Catalog& catalog) {
  measure::serve(catalog);
  return ExitCode::passed;
}

ExitCode dispatch(const Arguments& arguments, const bench::Catalog& catalog) {
  if (arguments.command->run != work) {
    machine::restore_start_affinity();
    std::signal(SIGXFSZ, SIG_IGN);  // a file-size limit is a failed write like any other
  }
  return arguments.command->run(arguments, catalog);
}

}  // namespace

int run_program(int argc, char** argv, const bench::Catalog& catalog) {
  return run_program(argc, argv, [&] { return catalog; });
}

int run_program(int argc, char** argv, const std::function<bench::Catalog()>& make_catalog) {
  try {
    const bench::Catalog catalog = make_catalog();
    const std::vector<Command> commands{run_command(),
                                        validate_command(),
                                        list_command(),
                                        devices_command(),
                                        gate_command(),
                                        compare_command(),
                                        trend_command(),
                                        accept_command(),
                                        report_command(),
                                        export_command(),
                                        {.name = "worker", .run = work}};
    const std::optional<Arguments> arguments = parse_arguments(argc, argv, commands);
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
