#include "portbench/cli/output.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "portbench/bench/text.hpp"
#include "portbench/report/case_table.hpp"
#include "portbench/report/csv.hpp"
#include "portbench/report/junit.hpp"
#include "portbench/results/google_benchmark.hpp"
#include "portbench/results/result_file.hpp"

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
  } catch (const bench::RunError& error) {
    tell(error.what());
    return false;
  }
}

void refuse_overwriting(const std::filesystem::path& output,
                        const std::vector<std::string>& inputs) {
  std::error_code ignored;
  for (const std::string& input : inputs) {
    const bool is_in_folder =
        output.extension() == ".json" && std::filesystem::exists(output, ignored) &&
        std::filesystem::equivalent(output.parent_path() / ".", input, ignored);
    if (is_in_folder || std::filesystem::equivalent(output, input, ignored))
      throw bench::UsageError("--out: " + output.string() +
                              " is one of the inputs; choose another name");
  }
}

std::string read_format(const plan::Entries& entries, const std::vector<std::string>& choices) {
  const plan::Value* const value = plan::single_value(entries, "format");
  if (value == nullptr) return "table";
  return value->read(
      [&](const std::string& text) { return bench::choose("format", text, choices); });
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw bench::RunError("cannot write to standard output: " +
                          std::generic_category().message(errno));
  }
}

std::string render(const report::Document& document, const std::string& format, bool colour) {
  return format == "markdown" ? report::to_markdown(document)
                              : report::to_terminal(document, colour);
}

void print(const report::Document& document, const std::string& format) {
  print(render(document, format, wants_colour()));
}

void print(const results::Result& result, const std::string& format) {
  if (format == "json") {
    print(results::to_json(result));
  } else if (format == "junit") {
    print(report::to_junit(result));
  } else if (format == "gbench") {
    print(results::to_google_benchmark(result, true));
  } else if (format == "p3") {
    print(report::to_p3({result}));
  } else if (format == "csv") {
    print(report::to_csv(result));
  } else {
    // mpirun gives its ranks a terminal, wherever their output goes.
    print(render(report::case_table(result), format, !result.run.mpi_ranks && wants_colour()));
  }
}

void tell(std::string_view message) {
  std::fputs(("portbench: " + report::printable(message) + "\n").c_str(), stderr);
}

}  // namespace portbench::cli
