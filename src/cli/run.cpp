#include <fmt/format.h>

#include <algorithm>

#include "portbench/cli/command.hpp"
#include "portbench/cli/execution.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/cli/resume.hpp"
#include "portbench/cluster/ranks.hpp"
#include "portbench/cluster/together.hpp"
#include "portbench/measure/interrupt.hpp"
#include "portbench/plan/keys.hpp"
#include "portbench/results/result_file.hpp"

namespace portbench::cli {
namespace {

bool selects_cases(const Arguments& arguments) {
  return !arguments.config().empty() || std::ranges::any_of(arguments.flags, [](const auto& entry) {
    const plan::Key* const key = plan::find_key(entry.first);
    return key == nullptr || key->scope == plan::Key::Scope::axis;
  });
}

/// What `--resume` goes on from. With a selection of its own it may also be the first try.
std::optional<results::Result> earlier_run(const Arguments& arguments,
                                           const plan::Request& request) {
  if (!arguments.has("resume")) return std::nullopt;
  const plan::Value* const out = output_file(request);
  if (out == nullptr)
    throw bench::UsageError("--resume needs the run's result file: add --out FILE");
  if (selects_cases(arguments) && !results::has_result(out->text)) return std::nullopt;
  return results::read_result(out->text);
}

/// The selection that the file holds, and any new one.
plan::Request resumed(const Arguments& arguments, const plan::Request& request,
                      const results::Result& earlier) {
  plan::Request known = from_sweeps(earlier.run.sweeps, output_file(request)->text);
  if (selects_cases(arguments)) return joined(request, known);
  for (plan::Entries& sweep : known) sweep = plan::overridden(sweep, arguments.flags);
  return known;
}

results::ResultStore claim_file(const plan::Value* out, const results::Result& result) {
  return out != nullptr ? results::ResultStore(out->text)
                        : results::ResultStore::in_folder("results", result.run.started);
}

/// Journals each case, and then saves and prints the result. Without a format, as on most of a
/// job's nodes, it speaks only of failures.
ExitCode run_into(results::ResultStore& store, results::Result& result, const plan::Plan& plan,
                  const bench::Catalog& catalog, const Runner& runner, const std::string& format) {
  int signal = 0;
  // A failed write must not take this rank out of step with the others.
  bool journalled = attempt([&] { store.begin(result); });
  if (!journalled && !result.run.mpi_ranks) return ExitCode::could_not_run;
  const bool ran = attempt([&] {
    signal = execute(
        plan, catalog, result, runner, [&](const plan::Group&, results::CaseResult finished) {
          const auto append = [&, &kept = result.cases.emplace_back(std::move(finished))] {
            store.append(kept);
          };
          if (!result.run.mpi_ranks) return append();
          journalled = journalled && attempt(append);
        });
  });
  const bool saved = save(store, result);
  const bool printed = format.empty() || attempt([&] { print(result, format); });
  if (saved && !format.empty()) {
    tell("results are in " + store.path().string());
  } else if (saved && exit_code_for(result.cases) != ExitCode::passed) {
    tell(
        fmt::format("some cases failed on {}; see {}", result.machine.host, store.path().string()));
  }
  if (signal != 0 && !result.run.is_together())
    tell("interrupted; to finish, run again with --resume --out " + store.path().string());
  return final_exit_code(result, signal, ran && journalled && saved && printed);
}

ExitCode run_as_rank(const Arguments& arguments, const plan::Request& request,
                     const bench::Catalog& catalog, const std::string& format) {
  const bool per_node = arguments.has("per-node");
  const plan::Value* const out = output_file(request);
  if (per_node && out == nullptr) throw bench::UsageError("--per-node needs --out FOLDER");
  cluster::Rank rank(per_node);
  results::Result result = start_result(arguments, request, catalog);
  plan::Plan plan = rank.make_plan(request, catalog, result);
  if (rank.number() != 0) plan.notes.clear();
  measure::catch_interrupts();

  std::optional<results::ResultStore> store;
  const bool claimed = !rank.is_keeper() || attempt([&] {
    store
        .emplace(per_node ? results::ResultStore::for_host(out->text, result.machine.host)
                          : claim_file(out, result))
        .set_aside_unfinished();
  });
  ExitCode code = ExitCode::could_not_run;
  if (rank.all(claimed)) {
    const Runner runner{rank.number() == 0 ? rank.kept_cases(plan) : 0,
                        std::bind_front(&cluster::Rank::run, &rank)};
    code = store ? run_into(*store, result, plan, catalog, runner, rank.number() == 0 ? format : "")
                 : final_exit_code(result, execute(plan, catalog, result, runner, {}), true);
    if (!result.complete) return code;
    // All exit alike, and only once every file is written: a launcher ends the job at the first
    // failure.
    for (const ExitCode failure : {ExitCode::could_not_run, ExitCode::wrong_answer}) {
      if (!rank.all(code != failure)) code = graver(code, failure);
    }
  }
  cluster::Communicator::finish();
  return code;
}

ExitCode run(const Arguments& arguments, const bench::Catalog& catalog) {
  const bool together = arguments.has("together");
  if (arguments.has("resume") && (together || arguments.has("mpi")))
    throw bench::UsageError(
        "--resume would run cases alone that should run at once; start a new run");
  if (arguments.has("per-node") && !arguments.has("mpi"))
    throw bench::UsageError("--per-node needs --mpi");
  plan::Request request = plan::make_request(arguments.config(), arguments.flags);
  std::optional<results::Result> earlier = earlier_run(arguments, request);
  if (earlier) request = resumed(arguments, request, *earlier);
  const std::string format = read_format(request.front(), result_formats);
  const plan::Value* const out = output_file(request);
  if (out != nullptr) refuse_overwriting(out->text, arguments.operands);
  if (arguments.has("mpi")) return run_as_rank(arguments, request, catalog, format);

  for (plan::Entries& sweep : request) {
    if (together) sweep.insert({"device", {{"all", "--together"}}});
  }
  results::Result result = start_result(arguments, request, catalog);
  result.run.together = together;
  plan::Plan plan = plan::make_plan(request, catalog, result.machine);
  measure::catch_interrupts();
  results::ResultStore store = claim_file(out, result);
  if (earlier) {
    carry_over(std::move(*earlier), result, plan);
    tell(fmt::format("resuming after {} finished cases", result.cases.size()));
  } else {
    store.set_aside_unfinished();
  }
  return run_into(store, result, plan, catalog,
                  {plan.case_count(), together ? cluster::run_together : measure::run_plan},
                  format);
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .summary = "Check and time each case",
      .examples = {"run --backend cuda --kernel blas --impl all",
                   "run --kernel axpby --layout left,right --rank 1,3,7 --size 256MiB",
                   "run procurement --label offer-a --out offer-a.json"},
      .operands = {config_operand},
      .selects = plan::Key::Use::running,
      .options = {{"resume", "", "Finish the run whose result file --out names"},
                  {"together", "", "Run each case on all GPUs at once, not on one after another"},
                  {"mpi", "",
                   "Under mpirun or srun: give each rank its own GPU or cores, and run in step"},
                  {"per-node", "",
                   "With --mpi: write a file for each node, into the folder that --out names"}},
      .formats = result_formats,
      .run = run};
}

}  // namespace portbench::cli
