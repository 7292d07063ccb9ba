#include <fmt/format.h>

#include <cmath>

#include "portbench/base/interrupt.hpp"
#include "portbench/cli/execution.hpp"
#include "portbench/cli/gating.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/cli/verdicts.hpp"
#include "portbench/measure/batching.hpp"
#include "portbench/measure/worker_process.hpp"
#include "portbench/results/differences.hpp"

namespace portbench::cli {
namespace {

using gate::baseline;
using gate::candidate;

const std::string own_executable = measure::WorkerCommand{}.executable;

gate::Contestants built_contestants(const Arguments& arguments) {
  if (arguments.has("baseline") || arguments.has("candidate") || arguments.has("calibrate"))
    throw base::UsageError(
        "--revisions names both sides; leave out --baseline, --candidate and --calibrate");
  const Revisions revisions(arguments);
  const std::vector<plan::Value> names = arguments.all("revisions");
  const std::string base = revisions.repository().commit_of(names.rbegin()[1].text);
  const std::string now = revisions.repository().commit_of(names.back().text);
  if (names.back().text == "HEAD" && revisions.repository().has_uncommitted_changes())
    tell(
        "the working tree has uncommitted changes, which are not part of HEAD and are not "
        "measured");
  return {revisions.contestant(base), revisions.contestant(now)};
}

gate::Contestants named_contestants(const Arguments& arguments, bool drives_workers) {
  for (const std::string option : {"build", "program", "builds"}) {
    if (arguments.has(option))
      throw base::UsageError("--" + option + " needs --revisions BASE NEW");
  }
  const bool sets_variables = arguments.has("baseline-env") || arguments.has("candidate-env");
  const bool may_be_one = arguments.has("calibrate") || sets_variables;
  std::array programs{arguments.last("baseline"), arguments.last("candidate")};
  if (drives_workers) {
    if (!may_be_one && programs[baseline].empty())
      throw base::UsageError(
          "gate needs --baseline EXE, the build to compare this one with; or --revisions, or "
          "--calibrate");
    std::ranges::replace(programs, std::string(), own_executable);
  } else if (may_be_one) {
    std::ranges::replace(programs, std::string(), std::string(std::ranges::max(programs)));
  }
  if (programs[baseline].empty() || programs[candidate].empty())
    throw base::UsageError(
        "this harness needs --baseline and --candidate, or --revisions BASE NEW");
  return {{{programs[baseline]}, {programs[candidate]}}};
}

gate::Contestants read_contestants(const Arguments& arguments, bool drives_workers) {
  const std::array variables{read_variables(arguments, "baseline-env"),
                             read_variables(arguments, "candidate-env")};
  gate::Contestants sides = arguments.has("revisions")
                                ? built_contestants(arguments)
                                : named_contestants(arguments, drives_workers);
  for (const gate::Side side : {baseline, candidate}) sides[side].changes = variables[side];
  if (!arguments.has("calibrate")) return sides;
  const bool names_baseline = arguments.has("baseline") || arguments.has("baseline-env");
  if (names_baseline && (arguments.has("candidate") || arguments.has("candidate-env")))
    throw base::UsageError(
        "--calibrate runs one build against itself; give only the baseline or the candidate");
  const gate::Contestant& only = sides[names_baseline ? baseline : candidate];
  return {only, only};
}

std::string name_of(const gate::Contestant& side) {
  if (!side.commit.empty())
    return fmt::format("{} at {}", side.program, gate::abbreviated(side.commit));
  return side.program == own_executable ? "this build" : side.program;
}

/// What the verdicts do not cover.
void add_notes(compare::Comparison& comparison, const gate::Outcome& outcome, const Gating& gating,
               const gate::Terms& terms) {
  const std::vector<compare::Finding>& findings = comparison.findings;
  for (const compare::Finding& moot :
       gating.drives_workers() ? decltype(outcome.moot){} : outcome.moot)
    comparison.notes.push_back(fmt::format("Neither side ran '{}': {}.", moot.id, moot.reason));
  if (comparison.signal != 0) return;
  if (std::ranges::count(findings, compare::Verdict::inconclusive, &compare::Finding::verdict) >
          0 &&
      !terms.calibrates && !gating.request().shared().contains("processes"))
    comparison.notes.push_back(
        fmt::format("A --budget above {:g} s{} may settle the inconclusive cases.",
                    terms.budget_seconds, findings.size() > 1 ? ", or fewer cases," : ""));
  const auto seems_at_odds = [&](const compare::Finding& finding) {
    return finding.ratio && finding.base_seconds && finding.new_seconds && !finding.new_value &&
           std::abs(*finding.new_seconds / *finding.base_seconds / finding.ratio->value - 1) > 0.1;
  };
  if (std::ranges::any_of(findings, seems_at_odds))
    comparison.notes.emplace_back(
        "The ratios come from pairs of samples taken moments apart, so noise moves them less than "
        "it moves the two times.");
  std::vector<std::int64_t> stretches;
  for (const compare::Finding& finding : findings) {
    if (finding.longest_stretch && finding.verdict != compare::Verdict::slower &&
        *finding.longest_stretch < measure::runs_that_show_bursts / 2)
      stretches.push_back(*finding.longest_stretch);
  }
  if (stretches.empty()) return;
  comparison.notes.push_back(
      fmt::format("In {} of the cases the budget allowed under 50 runs in a row, and as few as {}. "
                  "A slowdown that hits only one run in that many may have been missed; a larger "
                  "--budget allows more runs.",
                  stretches.size(), std::ranges::min(stretches)));
}

ExitCode run_gate(const Arguments& arguments, const bench::Catalog& catalog,
                  VerdictOutput& output) {
  Gating gating(arguments, catalog);
  output.read_format_from(gating.request().shared());
  base::catch_interrupts();
  const gate::Contestants sides = read_contestants(arguments, gating.drives_workers());
  gate::Field field = gating.field_of(sides);
  for (const std::string& note : field.notes) tell(note);

  compare::Comparison comparison{.threshold = gating.threshold(),
                                 .base_name = name_of(sides[baseline]),
                                 .new_name = name_of(sides[candidate]),
                                 .differences = field.differences,
                                 .higher_is_better = arguments.has("higher-is-better"),
                                 .started = utc_now()};
  const auto commit_of = [&](gate::Side side) {
    return sides[side].commit.empty() ? field.commits[side] : sides[side].commit;
  };
  const std::string& given = gating.request().settings.commit;
  comparison.base_commit = commit_of(baseline);
  comparison.new_commit = given.empty() ? commit_of(candidate) : given;
  std::ranges::move(results::differences({{.run = {.environment = sides[baseline].changes}}},
                                         {{.run = {.environment = sides[candidate].changes}}}),
                    std::back_inserter(comparison.differences));

  const gate::Terms terms{gating.threshold(), gating.budget_for(field), arguments.has("calibrate")};
  const gate::Outcome outcome = gating.play(field.contests, terms);
  field.contests.clear();  // ends the workers
  comparison.signal = outcome.signal;
  comparison.findings = outcome.findings;
  std::ranges::move(field.findings, std::back_inserter(comparison.findings));
  compare::sort_worst_first(comparison.findings);
  add_notes(comparison, outcome, gating, terms);
  if (comparison.findings.empty())
    throw base::UsageError("nothing was compared: neither side runs any of the cases" +
                           (outcome.moot.empty() ? ""
                                                 : ", such as '" + outcome.moot.front().id +
                                                       "', where " + outcome.moot.front().reason));

  if (std::ranges::all_of(comparison.findings, [](const compare::Finding& finding) {
        return finding.verdict == compare::Verdict::added;
      }))
    throw base::UsageError("nothing was compared: the baseline has none of these cases");
  return conclude(comparison, arguments, output);
}

}  // namespace

Command gate_command() {
  return {.name = "gate",
          .summary = "Tell whether a change made a program slower, for use in CI",
          .examples =
              {"gate --harness gbench --revisions main HEAD --build 'make bench' --program ./bench",
               "gate --harness gbench --baseline old/bench --candidate new/bench -- --data=big.bin",
               "gate --harness command --baseline ./old --candidate ./new --metric 'Time: (\\S+)'",
               "gate --baseline old/portbench --backend cuda --kernel blas --threshold 1%",
               "gate --calibrate"},
          .operands = {config_operand},
          .selects = plan::Key::Use::gate,
          .options = policy_options(gating_options(
              {{"baseline", "EXE",
                "The program to compare with; with --harness command, a shell command"},
               {"candidate", "EXE", "The program to judge (default for portbench: this one)"},
               {"revisions", "REVISION",
                "Build and compare two revisions of the git repository, BASE and NEW", 2},
               {"baseline-env", "NAME=VALUE", "Set a variable for the baseline; may be repeated"},
               {"candidate-env", "NAME=VALUE", "Set a variable for the candidate; may be repeated"},
               {"calibrate", "",
                "Gate a program against itself, to find the smallest slowdown that this machine "
                "can detect"},
               allow_failed_option})),
          .formats = verdict_formats,
          .passes_on = true,
          .run = with_verdict<run_gate, base::FileKind::comparison>};
}

}  // namespace portbench::cli
