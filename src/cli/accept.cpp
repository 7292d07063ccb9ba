#include <nlohmann/json.hpp>

#include "portbench/accept/acceptance.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/cli/verdicts.hpp"
#include "portbench/health/health.hpp"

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

ExitCode accept(const Arguments& arguments, const bench::Catalog& /*catalog*/,
                VerdictOutput& output) {
  if (arguments.has("within") && !arguments.has("reference"))
    throw base::UsageError("--within needs --reference FILE");
  const double within = read_within(arguments);
  std::vector<std::string> files = arguments.operands;
  std::vector<std::string> own_files;
  accept::Specification specification{.name = "the reference"};
  if (starts_with_specification(arguments)) {
    specification = accept::read_specification(files.front());
    own_files.push_back(files.front());
    files.erase(files.begin());
  }
  specification.hosts = std::max(specification.hosts, read_hosts(arguments, 0));
  if (files.empty()) throw base::UsageError("accept needs result files after the specification");

  const std::vector<std::string> bids = arguments.texts("reference");
  const imports::Fleet bid = imports::read_fleet(bids, own_files);
  const imports::Fleet fleet = imports::read_fleet(files, own_files);
  for (const std::string& repeat : fleet.repeats()) tell("warning: " + repeat);
  const accept::Acceptance acceptance =
      accept::accept(specification, fleet,
                     bids.empty() ? std::nullopt : std::optional(accept::Reference{bid, within}));
  judge::Judgement judgement = accept::judgement_of(acceptance, read_policy(arguments));
  for (const results::Result& run : fleet.runs()) {
    if (!run.health) continue;
    for (const judge::Entry& finding : health::judgement_of(run, {}, true).entries) {
      if (finding.state <= judge::State::no_evidence)
        judgement.entries.push_back(
            {judge::input_group, finding.group, finding.state, "", finding.text});
    }
  }
  return output.write(
      judgement, [&](const std::string&) { return accept::acceptance_table(acceptance); },
      [&] { return accept::acceptance_json(acceptance); });
}

}  // namespace

Command accept_command() {
  return {.name = "accept",
          .summary = "Check that delivered machines meet a specification",
          .examples = {"accept spec.json nodes/ --strict", "accept spec.json babelstream.txt",
                       "accept spec.json nodes/ --reference bid.json --within 10%"},
          .operands = {{"SPEC", "The rules, as JSON; with --reference it may be left out"},
                       {"FILE", "Results of portbench or of another tool, or folders of them",
                        Operand::Count::any}},
          .options = policy_options(
              {{"reference", "FILE",
                "Judge each device against these results of the bid, in place of rules"},
               {"within", "PERCENT", "How far below the reference a device may be (default: 10%)"},
               {"hosts", "N", "Fail unless this many hosts have reported"}}),
          .formats = verdict_formats,
          .run = with_verdict<accept>};
}

}  // namespace portbench::cli
