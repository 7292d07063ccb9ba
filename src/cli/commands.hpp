#pragma once

#include "portbench/bench/catalog.hpp"
#include "portbench/cli/arguments.hpp"
#include "portbench/cli/exit_code.hpp"

namespace portbench::cli {

ExitCode run_command(const Arguments& arguments, const bench::Catalog& catalog);
ExitCode validate_command(const Arguments& arguments, const bench::Catalog& catalog);
ExitCode list_command(const Arguments& arguments, const bench::Catalog& catalog);
ExitCode devices_command(const Arguments& arguments, const bench::Catalog& catalog);
ExitCode export_command(const Arguments& arguments);

}  // namespace portbench::cli
