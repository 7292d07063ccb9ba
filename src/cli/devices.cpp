#include "portbench/cli/output.hpp"
#include "portbench/run/report.hpp"

namespace portbench::cli {
namespace {

ExitCode devices(const Arguments& arguments, const bench::Catalog& catalog) {
  const std::string format = read_format(arguments.flags, listing_formats);
  const machine::Machine machine = machine::describe_machine();
  if (format == "json") {
    print(run::device_json(machine, catalog));
  } else {
    print(run::device_table(machine, catalog), format);
  }
  return ExitCode::passed;
}

}  // namespace

Command devices_command() {
  return {.name = "devices",
          .summary = "Show the CPU and the GPUs, and which back ends can run",
          .examples = {"devices"},
          .formats = listing_formats,
          .run = devices};
}

}  // namespace portbench::cli
