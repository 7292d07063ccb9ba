#pragma once

#include <filesystem>
#include <functional>

#include "portbench/cli/command.hpp"
#include "portbench/compare/verdict.hpp"

// What the commands that give a verdict share.
namespace portbench::cli {

inline const std::vector<std::string> verdict_formats{"table", "json", "markdown", "junit"};

/// Standard output in one format, and each `--out` file in the format of its name.
class VerdictOutput {
 public:
  static Option option();

  /// Checks the formats, and that the files can be written, before any work.
  VerdictOutput(const Arguments& arguments, const plan::Entries& entries,
                const std::vector<std::string>& formats = verdict_formats);

  /// `render(format, colour)` gives the text. Tells of a failed write, and gives false after one.
  bool write(const std::function<std::string(const std::string&, bool)>& render) const;

 private:
  std::string format_;
  std::vector<std::pair<std::filesystem::path, std::string>> files_;
};

/// The options that `read_policy` reads, and `--out`.
std::vector<Option> policy_options(std::vector<Option> others);
compare::Policy read_policy(const Arguments& arguments, double threshold);

ExitCode conclude(const compare::Comparison& comparison, const VerdictOutput& output);

/// `--within`, as a share.
double read_within(const Arguments& arguments);
std::size_t read_hosts(const Arguments& arguments, std::size_t otherwise);

}  // namespace portbench::cli
