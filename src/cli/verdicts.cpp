#include "portbench/cli/verdicts.hpp"

#include <map>

#include "portbench/base/numbers.hpp"
#include "portbench/base/output_file.hpp"
#include "portbench/base/text.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/compare/comparison_report.hpp"

namespace portbench::cli {

using compare::Verdict;

Option VerdictOutput::option() {
  return {"out", "FILE",
          "Also write the verdicts to a .json, .md, .xml or .txt file; may be repeated"};
}

VerdictOutput::VerdictOutput(const Arguments& arguments, const plan::Entries& entries,
                             const std::vector<std::string>& formats)
    : format_(read_format(entries, formats)) {
  static const std::map<std::string, std::string> by_extension{
      {".html", "html"},   {".htm", "html"},  {".json", "json"},
      {".md", "markdown"}, {".xml", "junit"}, {".txt", "table"}};
  for (const plan::Value& out : arguments.all("out")) {
    const std::filesystem::path path(out.text);
    const auto format = by_extension.find(base::lower_case(path.extension().string()));
    refuse_overwriting(path, arguments);
    base::require_writable(path);
    const bool is_known = format != by_extension.end() && base::contains(formats, format->second);
    files_.emplace_back(path, is_known ? format->second : format_);
  }
}

bool VerdictOutput::write(
    const std::function<std::string(const std::string&, bool)>& render) const {
  bool written = true;
  for (const auto& file : files_)
    written &= attempt([&] { base::write_file(file.first, render(file.second, false)); });
  return attempt([&] { print(render(format_, wants_colour())); }) && written;
}

std::vector<Option> policy_options(std::vector<Option> others) {
  others.insert(others.end(), {{"strict", "", "Exit with 5 if a case is inconclusive"},
                               {"allow-missing", "", "Pass even if the new side lacks a case"},
                               {"allow-failed", "", "Pass even if a case is wrong or cannot run"},
                               VerdictOutput::option()});
  return others;
}

compare::Policy read_policy(const Arguments& arguments, double threshold) {
  return {threshold, arguments.has("allow-missing"), arguments.has("allow-failed"),
          arguments.has("strict")};
}

double read_within(const Arguments& arguments) {
  const double within = arguments.option("within", base::parse_share, 0.1);
  if (within >= 1) throw base::UsageError("--within: at 100% nothing could fail");
  return within;
}

std::size_t read_hosts(const Arguments& arguments, std::size_t otherwise) {
  const auto count = [](const std::string& text) {
    return static_cast<std::size_t>(base::parse_count(text, 1, INT32_MAX));
  };
  return arguments.option("hosts", count, otherwise);
}

ExitCode conclude(const compare::Comparison& comparison, const VerdictOutput& output) {
  const bool written = output.write([&](const std::string& format, bool colour) {
    if (format == "json") return compare::comparison_json(comparison);
    if (format == "junit") return compare::comparison_junit(comparison);
    return render(compare::comparison_table(comparison, format == "markdown"), format, colour);
  });
  ExitCode code = written ? ExitCode::passed : ExitCode::could_not_run;
  if (comparison.policy.strict && !comparison.unread.empty())
    code = graver(code, ExitCode::inconclusive);
  for (const compare::Finding& finding : comparison.findings) {
    if (!comparison.policy.fails(finding.verdict)) continue;
    const ExitCode failure = finding.wrong ? ExitCode::wrong_answer : ExitCode::could_not_run;
    const ExitCode otherwise =
        finding.verdict == Verdict::inconclusive ? ExitCode::inconclusive : ExitCode::not_met;
    code = graver(code, finding.verdict == Verdict::failed ? failure : otherwise);
  }
  return code;
}

}  // namespace portbench::cli
