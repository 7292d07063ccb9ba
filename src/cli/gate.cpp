#include "portbench/gate/gate.hpp"

#include <fmt/format.h>

#include <chrono>
#include <random>

#include "portbench/analysis/differences.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/cli/request.hpp"
#include "portbench/cli/verdicts.hpp"
#include "portbench/gate/removals.hpp"
#include "portbench/measure/interrupt.hpp"
#include "portbench/plan/numbers.hpp"
#include "portbench/report/progress.hpp"

namespace portbench::cli {
namespace {

gate::Contestant read_contestant(const Arguments& arguments, const std::string& role,
                                 const std::string& otherwise) {
  gate::Contestant contestant{arguments.has(role) ? arguments.all(role).back().text : otherwise};
  for (const plan::Value& setting : arguments.all(role + "-env")) {
    const std::size_t equals = setting.text.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw bench::UsageError(setting.place + ": '" + setting.text + "' should read NAME=VALUE");
    contestant.changes[setting.text.substr(0, equals)] = setting.text.substr(equals + 1);
  }
  return contestant;
}

std::array<gate::Contestant, 2> read_contestants(const Arguments& arguments) {
  const bool calibrates = arguments.has("calibrate");
  if (!calibrates && !arguments.has("baseline") && !arguments.has("baseline-env") &&
      !arguments.has("candidate-env"))
    throw bench::UsageError(
        "gate needs --baseline EXE, the build to hold this one against; or --calibrate");
  const std::string own = measure::WorkerCommand{}.executable;
  const gate::Contestant baseline = read_contestant(arguments, "baseline", own);
  const gate::Contestant candidate = read_contestant(arguments, "candidate", own);
  if (!calibrates) return {baseline, candidate};
  const bool names_baseline = arguments.has("baseline") || arguments.has("baseline-env");
  if (names_baseline && (arguments.has("candidate") || arguments.has("candidate-env")))
    throw bench::UsageError(
        "--calibrate runs one build against itself; give only the baseline or the candidate");
  return {names_baseline ? baseline : candidate, names_baseline ? baseline : candidate};
}

gate::Terms read_terms(const Arguments& arguments, const plan::Request& request,
                       const plan::Plan& plan) {
  gate::Terms terms{.calibrates = arguments.has("calibrate"), .order_seed = std::random_device()()};
  if (const plan::Value* value = plan::single_value(request.shared(), "threshold"))
    terms.threshold = value->read(plan::parse_share);
  const plan::Value* const budget = plan::single_value(request.shared(), "budget");
  const plan::Value* const each = plan::single_value(request.shared(), "max_time");
  // A flag is stronger than a config's key, and a config's `max_time` is meant for `run`.
  const bool by_case = arguments.flags.contains("max_time") && !arguments.flags.contains("budget");
  terms.budget_seconds =
      budget != nullptr && !by_case
          ? budget->read(plan::parse_seconds)
          : static_cast<double>(plan.count(plan::PlannedCase::Fate::run)) *
                (by_case ? each->read(plan::parse_seconds) : gate::seconds_a_case);
  return terms;
}

ExitCode run_gate(const Arguments& arguments, const bench::Catalog& catalog) {
  const auto started = std::chrono::steady_clock::now();
  const std::array<gate::Contestant, 2> contestants = read_contestants(arguments);
  const plan::Request request(selected_sweeps(arguments, catalog, "ci"));
  const VerdictOutput output(arguments, request.shared());
  const std::array builds{gate::introduce(contestants[gate::baseline], "baseline"),
                          gate::introduce(contestants[gate::candidate], "candidate")};
  const machine::Machine machine = machine::describe_machine();
  const plan::Plan plan = plan::make_plan(request, catalog, machine);
  if (plan.count(plan::PlannedCase::Fate::run) == 0)
    throw bench::UsageError("the selection has no case that exists; 'list' says why");
  const gate::Terms terms = read_terms(arguments, request, plan);
  for (const std::string& note : plan.notes) tell(note);

  measure::catch_interrupts();
  gate::Outcome outcome;
  {
    report::Progress progress(plan.case_count(), terms.budget_seconds);
    gate::ProcessSides sides(contestants, catalog, machine.cpu, [&] { progress.redraw(); });
    outcome = gate::run_gate(
        plan, machine, terms, sides,
        {.starting = [&](const bench::Case& next,
                         std::size_t decided) { progress.start(next.id, decided); },
         .clock =
             [&] {
               return std::chrono::duration<double>(std::chrono::steady_clock::now() - started)
                   .count();
             }});
  }
  std::ranges::move(
      gate::removals(request, plan, catalog, builds[gate::baseline], builds[gate::candidate]),
      std::back_inserter(outcome.findings));
  analysis::sort_worst_first(outcome.findings);

  const auto conditions = [&](gate::Side side) {
    const std::string fault = side == gate::candidate ? plan.settings.fault.text() : "";
    return std::vector<results::Result>{
        {.build = *builds[side].build,
         .run = {.injected_fault = fault, .environment = contestants[side].changes}}};
  };
  const auto name = [&](gate::Side side) {
    return contestants[side].executable == measure::WorkerCommand{}.executable
               ? "this build"
               : contestants[side].executable;
  };
  analysis::Comparison comparison{
      .policy = read_policy(arguments, terms.threshold),
      .base_name = name(gate::baseline),
      .new_name = name(gate::candidate),
      .differences = analysis::differences(conditions(gate::baseline), conditions(gate::candidate)),
      .findings = std::move(outcome.findings),
      .complete = outcome.signal == 0};
  if (comparison.complete &&
      std::ranges::count(comparison.findings, analysis::Verdict::inconclusive,
                         &analysis::Finding::verdict) > 0 &&
      !terms.calibrates && !request.shared().contains("processes"))
    comparison.notes.push_back(fmt::format(
        "A --budget above {:g} s may settle the inconclusive cases.", terms.budget_seconds));
  const ExitCode code = conclude(comparison, output);
  if (outcome.signal != 0) return exit_code_for_signal(outcome.signal);
  if (std::ranges::all_of(comparison.findings, [](const analysis::Finding& finding) {
        return finding.verdict == analysis::Verdict::added;
      }))
    throw bench::UsageError("nothing was compared: the baseline has none of these cases");
  return code;
}

}  // namespace

Command gate_command() {
  return {.name = "gate",
          .summary = "Judge this build against another, sampling the two in turn",
          .examples = {"gate --baseline old/portbench --out gate.md --out gate.xml",
                       "gate --baseline old/portbench --backend cuda --kernel blas --threshold 1%",
                       "gate --candidate-env OMP_PROC_BIND=close --backend openmp --kernel triad",
                       "gate --calibrate"},
          .operands = {config_operand},
          .selects = plan::Key::Use::gate,
          .options = policy_options(
              {{"baseline", "EXE", "The portbench to compare with"},
               {"candidate", "EXE", "The portbench to judge (default: this one)"},
               {"baseline-env", "NAME=VALUE", "Set a variable for the baseline; may be repeated"},
               {"candidate-env", "NAME=VALUE", "The same for the candidate"},
               {"calibrate", "",
                "Run a build against itself, and tell the least slowdown that shows here"}}),
          .formats = verdict_formats,
          .run = run_gate};
}

}  // namespace portbench::cli
