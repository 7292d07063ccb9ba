#include "portbench/accept/acceptance_report.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/cli/verdicts.hpp"
#include "portbench/import/import.hpp"

namespace portbench::cli {
namespace {

/// With a reference, the specification may be left out.
bool starts_with_specification(const Arguments& arguments) {
  if (!arguments.has("reference")) return true;
  const std::string& first = arguments.operands.front();
  std::error_code ignored;
  if (arguments.operands.size() == 1 || std::filesystem::is_directory(first, ignored)) return false;
  try {
    imports::import_result(first);
    return false;
  } catch (const base::UsageError&) {
    return true;
  }
}

ExitCode exit_code_of(const accept::Acceptance& acceptance, bool is_strict) {
  ExitCode code = acceptance.failed() ? ExitCode::not_met : ExitCode::passed;
  if (is_strict && !acceptance.passed()) code = graver(code, ExitCode::inconclusive);
  for (const accept::Failure& failure : acceptance.failures)
    code = graver(code, failure.status == results::Status::wrong ? ExitCode::wrong_answer
                                                                 : ExitCode::could_not_run);
  return code;
}

ExitCode accept(const Arguments& arguments, const bench::Catalog& /*catalog*/) {
  if (arguments.has("within") && !arguments.has("reference"))
    throw base::UsageError("--within needs --reference FILE");
  const double within = read_within(arguments);
  const VerdictOutput output(arguments, arguments.flags);
  std::vector<std::string> files = arguments.operands;
  std::vector<std::string> own_files;
  for (const plan::Value& out : arguments.all("out")) own_files.push_back(out.text);
  accept::Specification specification{.name = "the reference"};
  if (starts_with_specification(arguments)) {
    specification = accept::read_specification(files.front());
    own_files.push_back(files.front());
    files.erase(files.begin());
  }
  specification.hosts = std::max(specification.hosts, read_hosts(arguments, 0));
  if (files.empty()) throw base::UsageError("accept needs result files after the specification");

  std::vector<std::string> bids;
  for (const plan::Value& file : arguments.all("reference")) bids.push_back(file.text);
  const imports::Fleet bid = imports::read_fleet(bids, own_files);
  const imports::Fleet fleet = imports::read_fleet(files, own_files);
  for (const std::string& repeat : fleet.repeats()) tell("warning: " + repeat);
  accept::Acceptance acceptance =
      accept::accept(specification, fleet,
                     bids.empty() ? std::nullopt : std::optional(accept::Reference{bid, within}));
  acceptance.allows_missing = arguments.has("allow-missing");

  const bool written = output.write([&](const std::string& format, bool colour) {
    if (format == "json") return accept::acceptance_json(acceptance);
    if (format == "junit") return accept::acceptance_junit(acceptance, arguments.has("strict"));
    return render(accept::acceptance_table(acceptance), format, colour);
  });
  return graver(exit_code_of(acceptance, arguments.has("strict")),
                written ? ExitCode::passed : ExitCode::could_not_run);
}

}  // namespace

Command accept_command() {
  return {
      .name = "accept",
      .summary = "Check that delivered machines meet a specification",
      .examples = {"accept spec.json nodes/ --strict", "accept spec.json babelstream.txt",
                   "accept spec.json nodes/ --reference bid.json --within 10%"},
      .operands = {{"SPEC", "The rules, as JSON; with --reference it may be left out"},
                   {"FILE", "Results of portbench or of another tool, or folders of them",
                    Operand::Count::any}},
      .options = {{"reference", "FILE",
                   "Judge each device against these results of the bid, in place of rules", true},
                  {"within", "PERCENT",
                   "How far below the reference a device may be (default: 10%)"},
                  {"hosts", "N", "Fail unless this many hosts have reported"},
                  {"strict", "", "Exit with 5 if a part of the input was not read"},
                  {"allow-missing", "", "Judge an incomplete run by the cases that it has"},
                  VerdictOutput::option()},
      .formats = verdict_formats,
      .run = accept};
}

}  // namespace portbench::cli
