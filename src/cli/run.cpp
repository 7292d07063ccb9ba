#include <fmt/core.h>

#include <algorithm>

#include "portbench/cli/command.hpp"
#include "portbench/cli/execution.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/cli/resume.hpp"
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

ExitCode run(const Arguments& arguments, const bench::Catalog& catalog) {
  plan::Request request = plan::make_request(arguments.config(), arguments.flags);
  std::optional<results::Result> earlier = earlier_run(arguments, request);
  if (earlier) request = resumed(arguments, request, *earlier);
  const std::string format = read_format(request.front(), result_formats);
  const plan::Value* const out = output_file(request);
  if (out != nullptr) refuse_overwriting(out->text, arguments.operands);
  results::Result result = start_result(arguments, request);
  plan::Plan plan = plan::make_plan(request, catalog, result.machine);

  measure::catch_interrupts();
  auto store = out != nullptr ? results::ResultStore(out->text)
                              : results::ResultStore::in_folder("results", result.run.started);
  if (earlier) {
    carry_over(std::move(*earlier), result, plan);
    tell(fmt::format("resuming after {} finished cases", result.cases.size()));
  } else {
    store.set_aside_unfinished();
  }
  store.begin(result);

  int signal = 0;
  const bool journalled = attempt([&] {
    signal = execute(plan, catalog, result, [&](const plan::Group&, results::CaseResult finished) {
      store.append(result.cases.emplace_back(std::move(finished)));
    });
  });
  const bool saved = save(store, result);
  const bool printed = attempt([&] { print(result, format); });
  if (saved) tell("results are in " + store.path().string());
  if (signal != 0)
    tell("interrupted; to finish, run again with --resume --out " + store.path().string());
  return final_exit_code(result, signal, journalled && saved && printed);
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .summary = "Check and time each case",
          .examples = {"run --backend cuda --kernel blas --impl all",
                       "run --kernel axpby --layout left,right --rank 1,3,7 --size 256MiB",
                       "run layouts --out layouts.json"},
          .operands = {config_operand},
          .selects = plan::Key::Use::running,
          .options = {{"resume", "", "Finish the run whose result file --out names"}},
          .formats = result_formats,
          .run = run};
}

}  // namespace portbench::cli
