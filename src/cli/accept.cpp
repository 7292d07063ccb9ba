#include "portbench/cli/output.hpp"
#include "portbench/cli/verdicts.hpp"
#include "portbench/plan/numbers.hpp"
#include "portbench/report/acceptance.hpp"
#include "portbench/results/import.hpp"

namespace portbench::cli {
namespace {

/// With a reference, the specification may be left out.
bool starts_with_specification(const Arguments& arguments) {
  if (!arguments.has("reference")) return true;
  try {
    results::import_result(results::files_at(arguments.operands.front()).front());
    return false;
  } catch (const bench::UsageError&) {
    return arguments.operands.size() > 1;
  }
}

ExitCode accept(const Arguments& arguments, const bench::Catalog& /*catalog*/) {
  if (arguments.has("within") && !arguments.has("reference"))
    throw bench::UsageError("--within needs --reference FILE");
  const double within = arguments.option("within", plan::parse_share, 0.1);
  if (within >= 1) throw bench::UsageError("--within: at 100% nothing could fail");
  const VerdictOutput output(arguments, arguments.flags);
  std::vector<std::string> files = arguments.operands;
  analysis::Specification specification{.name = "the reference"};
  if (starts_with_specification(arguments)) {
    specification = analysis::read_specification(files.front());
    files.erase(files.begin());
  }
  if (files.empty()) throw bench::UsageError("accept needs result files after the specification");

  std::vector<std::string> bids;
  for (const plan::Value& file : arguments.all("reference")) bids.push_back(file.text);
  const analysis::Fleet bid = analysis::read_fleet(bids);
  const analysis::Fleet fleet = analysis::read_fleet(files);
  for (const std::string& repeat : fleet.repeats()) tell("warning: " + repeat);
  const analysis::Acceptance acceptance = analysis::accept(
      specification, fleet,
      bids.empty() ? std::nullopt : std::optional(analysis::Reference{bid, within}));

  const bool written = output.write([&](const std::string& format, bool colour) {
    if (format == "json") return report::acceptance_json(acceptance);
    if (format == "junit") return report::acceptance_junit(acceptance);
    return render(report::acceptance_table(acceptance), format, colour);
  });
  ExitCode code = graver(acceptance.passed() ? ExitCode::passed : ExitCode::not_met,
                         written ? ExitCode::passed : ExitCode::could_not_run);
  for (const analysis::Reading& failure : acceptance.failures)
    code = graver(code, failure.result->status == results::Status::wrong ? ExitCode::wrong_answer
                                                                         : ExitCode::could_not_run);
  return code;
}

}  // namespace

Command accept_command() {
  return {.name = "accept",
          .summary = "Judge machines against a specification",
          .examples = {"accept spec.json nodes/", "accept spec.json babelstream.txt",
                       "accept spec.json nodes/ --reference bid.json --within 10%"},
          .operands = {{"SPEC", "The rules, as JSON; with --reference it may be left out"},
                       {"FILE", "Result files, folders of them, or BabelStream's output",
                        Operand::Count::any}},
          .options = {{"reference", "FILE", "The bid's results, which each device must come near",
                       true},
                      {"within", "PERCENT",
                       "How far below the reference a device may be (default: 10%)"},
                      VerdictOutput::option()},
          .formats = verdict_formats,
          .run = accept};
}

}  // namespace portbench::cli
