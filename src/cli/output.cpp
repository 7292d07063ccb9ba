#include "portbench/cli/output.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "portbench/base/output_file.hpp"
#include "portbench/base/text.hpp"
#include "portbench/health/health_report.hpp"
#include "portbench/import/import.hpp"
#include "portbench/import/readers/google_benchmark.hpp"
#include "portbench/render/junit.hpp"
#include "portbench/results/result_file.hpp"
#include "portbench/run/case_table.hpp"
#include "portbench/run/csv.hpp"

namespace portbench::cli {
namespace {

std::string_view variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

bool wants_colour() {
  return isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

bool attempt(const std::function<void()>& write) {
  try {
    write();
    return true;
  } catch (const base::RunError& error) {
    tell(error.what());
    return false;
  }
}

void refuse_overwriting(const std::filesystem::path& output, const Arguments& arguments) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (!fs::is_regular_file(output, ignored)) return;
  std::vector<std::string> inputs = arguments.operands;
  inputs.insert(inputs.end(), arguments.passed_on.begin(), arguments.passed_on.end());
  inputs.emplace_back("/proc/self/exe");
  for (const Option& option : arguments.command->options) {
    for (const plan::Value& value : arguments.all(option.names_input ? option.name : "")) {
      inputs.push_back(value.text);
      std::ranges::move(base::split(value.text, ' '),
                        std::back_inserter(inputs));  // a command line
    }
  }
  const fs::path file = fs::canonical(output, ignored);
  for (const std::string& input : inputs) {
    const bool is_in_folder = (fs::equivalent(file.parent_path(), input, ignored) ||
                               fs::equivalent(output.parent_path() / ".", input, ignored)) &&
                              imports::is_read_from_folders(output);
    if (is_in_folder || fs::equivalent(output, input, ignored) ||
        fs::equivalent(output, results::journal_path(input), ignored))
      throw base::UsageError("--out: " + output.string() +
                             " is one of the inputs; choose another name");
  }
}

std::string read_format(const plan::Entries& entries, const std::vector<std::string>& choices) {
  const plan::Value* const value = plan::single_value(entries, "format");
  if (value == nullptr) return "table";
  return value->read(
      [&](const std::string& text) { return base::choose("format", text, choices); });
}

void print(std::string_view text) {
  if (!base::write_whole(STDOUT_FILENO, text)) {
    throw base::RunError("cannot write to standard output: " +
                         std::generic_category().message(errno));
  }
}

std::string render(const render::Document& document, const std::string& format, bool colour) {
  return format == "markdown" ? render::to_markdown(document)
                              : render::to_terminal(document, colour);
}

void print(const render::Document& document, const std::string& format) {
  print(render(document, format, wants_colour()));
}

void print(const results::Result& result, const std::string& format, bool is_verbose) {
  if (format == "json") {
    print(results::to_json(result));
  } else if (format == "junit") {
    print(result.health ? health::health_junit(result) : run::case_junit(result));
  } else if (format == "gbench") {
    print(imports::to_google_benchmark(result, true));
  } else if (format == "p3") {
    print(run::to_p3({result}));
  } else if (format == "csv") {
    print(run::to_csv(result));
  } else {
    // mpirun gives its ranks a terminal, wherever their output goes.
    print(render(result.health ? health::health_table(result) : run::case_table(result, is_verbose),
                 format, !result.run.mpi_ranks && wants_colour()));
  }
}

void tell(std::string_view message) {
  std::fputs(("portbench: " + render::printable(message) + "\n").c_str(), stderr);
}

}  // namespace portbench::cli
