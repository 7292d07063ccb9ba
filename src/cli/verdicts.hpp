#pragma once

#include <filesystem>
#include <functional>

#include "portbench/base/output_file.hpp"
#include "portbench/cli/command.hpp"
#include "portbench/compare/verdict.hpp"
#include "portbench/judge/directions.hpp"

// What the commands that give a verdict share.
namespace portbench::cli {

inline const std::vector<std::string> verdict_formats{"table", "json", "markdown", "junit", "html"};

/// Standard output in one format, and each `--out` file in the format of its name.
class VerdictOutput {
 public:
  /// Checks the files before any work, and takes an earlier verdict out of them, so that none
  /// outlives a command that is killed.
  VerdictOutput(const Arguments& arguments, base::FileKind kind);

  /// For a format that a config gives.
  void read_format_from(const plan::Entries& entries);

  /// `document` gets the format's name. Tells of a failed write, and gives the exit code.
  ExitCode write(const judge::Judgement& judgement,
                 const std::function<render::Document(const std::string&)>& document,
                 const std::function<base::Json()>& details) const;

  void write_failure(const std::exception& error) const;

 private:
  std::string format_of(const std::filesystem::path& file) const;
  void write_without_verdict(const judge::Judgement& judgement, bool only_over_earlier) const;

  std::string command_;
  base::FileKind kind_;
  std::string format_;
  std::vector<std::string> files_;
};

/// The `run` of a command whose files must hold its failure too.
template <ExitCode (*Run)(const Arguments&, const bench::Catalog&, VerdictOutput&),
          base::FileKind Kind = base::FileKind::verdict>
ExitCode with_verdict(const Arguments& arguments, const bench::Catalog& catalog) {
  VerdictOutput output(arguments, Kind);
  try {
    return Run(arguments, catalog, output);
  } catch (const std::exception& error) {
    output.write_failure(error);
    throw;
  }
}

inline const Option out_option{
    "out", "FILE",
    "Also write the verdict to a .json, .md, .xml, .html or .txt file; may be repeated"};
inline const Option allow_missing_option{
    "allow-missing", "", "Pass even if something is missing, or was not read, measured or checked"};

/// `others`, and then --strict, --allow-missing and --out.
std::vector<Option> policy_options(std::vector<Option> others);
judge::Policy read_policy(const Arguments& arguments);

/// `others`, and then --higher, --lower and --ignore.
std::vector<Option> direction_options(std::vector<Option> others);
judge::Directions read_directions(const Arguments& arguments);

inline const Option allow_failed_option{"allow-failed", "",
                                        "Pass even if a case is wrong or cannot run"};
ExitCode conclude(const compare::Comparison& comparison, const Arguments& arguments,
                  const VerdictOutput& output);

/// `--within`, as a share.
double read_within(const Arguments& arguments);
std::size_t read_hosts(const Arguments& arguments, std::size_t otherwise);

}  // namespace portbench::cli
