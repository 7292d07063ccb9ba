#pragma once

#include "portbench/cli/command.hpp"
#include "portbench/results/result_file.hpp"

// Standard output holds only the result. Everything else goes to standard error.
namespace portbench::cli {

inline const std::vector<std::string> result_formats{"table", "json",   "csv", "markdown",
                                                     "junit", "gbench", "p3"};
inline const std::vector<std::string> listing_formats{"table", "json", "markdown"};

/// The format that the entries name, or `table`.
std::string read_format(const plan::Entries& entries, const std::vector<std::string>& choices);

bool wants_colour();
std::string render(const render::Document& document, const std::string& format, bool colour);

/// A failed write is told and not thrown, so that the other outputs are still tried, and a wrong
/// answer still decides the exit code.
bool attempt(const std::function<void()>& write);

// These throw RunError if the write fails.
void print(std::string_view text);
void print(const render::Document& document, const std::string& format);
/// `judgement` is that of `health` or `validate`, or else just has the cases.
void print(const results::Result& result, const judge::Judgement& judgement,
           const std::string& format, bool is_verbose = false);

/// Puts the verdict into the result file of a command that gives one.
results::Annotate verdict_in(const results::Result& result, const judge::Judgement& judgement);

/// A note or an error for the user.
void tell(std::string_view message);

inline ExitCode exit_code_of(const judge::Judgement& judgement, bool is_written) {
  return judge::graver(judgement.exit_code(),
                       is_written ? ExitCode::passed : ExitCode::could_not_run);
}

}  // namespace portbench::cli
