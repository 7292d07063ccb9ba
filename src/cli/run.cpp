#include <fmt/core.h>

#include <algorithm>

#include "portbench/cli/commands.hpp"
#include "portbench/cli/execution.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/cli/resume.hpp"
#include "portbench/measure/interrupt.hpp"
#include "portbench/plan/keys.hpp"
#include "portbench/results/result_file.hpp"

namespace portbench::cli {
namespace {

bool selects_cases(const Arguments& arguments) {
  return !arguments.input.empty() || std::ranges::any_of(arguments.flags, [](const auto& entry) {
    const plan::Key* const key = plan::find_key(entry.first);
    return key == nullptr || key->scope == plan::Key::Scope::axis;
  });
}

/// `--resume` goes on with the selection that the file holds, and with any new one.
plan::Request request_of(const Arguments& arguments) {
  plan::Request request = plan::make_request(arguments.input, arguments.flags);
  if (!arguments.switches.contains("resume")) return request;
  const plan::Value* const out = output_file(request);
  if (out == nullptr)
    throw bench::UsageError("--resume needs the run's result file: add --out FILE");
  const std::string file = out->text;
  if (selects_cases(arguments)) {
    return results::has_result(file)
               ? joined(request, from_sweeps(results::read_result(file).run.sweeps, file))
               : request;
  }
  request = from_sweeps(results::read_result(file).run.sweeps, file);
  for (plan::Entries& sweep : request) sweep = plan::overridden(sweep, arguments.flags);
  return request;
}

}  // namespace

ExitCode run_command(const Arguments& arguments, const bench::Catalog& catalog) {
  const bool resume = arguments.switches.contains("resume");
  const plan::Request request = request_of(arguments);
  const std::string format = read_format(request.front(), result_formats);
  const plan::Value* const out = output_file(request);
  results::Result result = start_result(arguments, request);
  plan::Plan plan = plan::make_plan(request, catalog, result.machine);

  measure::catch_interrupts();
  auto store = out != nullptr ? results::ResultStore(out->text)
                              : results::ResultStore::in_folder("results", result.run.started);
  if (resume && results::has_result(store.path())) {
    carry_over(results::read_result(store.path()), result, plan);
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

}  // namespace portbench::cli
