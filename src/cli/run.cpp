#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>

#include "portbench/cli/commands.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/cli/resume.hpp"
#include "portbench/measure/environment.hpp"
#include "portbench/measure/interrupt.hpp"
#include "portbench/measure/supervisor.hpp"
#include "portbench/plan/keys.hpp"
#include "portbench/report/progress.hpp"
#include "portbench/results/result_file.hpp"
#include "portbench/results/result_store.hpp"

namespace portbench::cli {
namespace {

bool selects_cases(const Arguments& arguments) {
  return !arguments.input.empty() || std::ranges::any_of(arguments.flags, [](const auto& entry) {
    const plan::Key* const key = plan::find_key(entry.first);
    return key == nullptr || key->scope == plan::Key::Scope::axis;
  });
}

/// `--resume` without a selection goes on with the one that the file holds.
plan::Request request_of(const Arguments& arguments) {
  const plan::Value* const out = plan::single_value(arguments.flags, "out");
  if (!arguments.switches.contains("resume") || selects_cases(arguments) || out == nullptr) {
    return plan::make_request(arguments.input, arguments.flags);
  }
  plan::Request request = from_sweeps(results::read_result(out->text).run.sweeps, out->text);
  for (plan::Entries& sweep : request) sweep = plan::overridden(sweep, arguments.flags);
  return request;
}

results::Result start_result(const Arguments& arguments, const plan::Request& request) {
  const plan::Settings settings = plan::read_settings(request.front());
  results::Result result{.build = results::this_build(), .machine = machine::describe_machine()};
  result.machine.label = settings.label.value_or(result.machine.label);
  result.machine.cpu.peak_bytes_per_second = settings.peak_bytes_per_second;
  result.run = {.started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                .command = arguments.typed,
                .seed = settings.seed,
                .injected_fault = settings.fault.text(),
                .environment = measure::speed_variables(measure::current_environment()),
                .sweeps = to_sweeps(request)};
  return result;
}

/// Adds each finished case to `result` and the store. Gives the signal that stopped it early, or 0.
int measure_into(results::Result& result, results::ResultStore& store, const plan::Plan& plan,
                 const bench::Catalog& catalog) {
  std::size_t cases = 0;
  for (const plan::Group& group : plan.groups) cases += group.cases.size();
  report::Progress progress(cases);
  const measure::Listener listener{
      .starting = [&](const plan::Group& group) { progress.start(group.cases.front().spec.id); },
      .waiting = [&] { progress.redraw(); },
      .finished = [&](results::CaseResult finished) {
        store.append(finished);
        result.cases.push_back(std::move(finished));
        progress.finish_one();
      }};
  try {
    measure::run_plan(plan, catalog, result.machine, listener);
  } catch (const measure::Interrupted& interrupted) {
    return interrupted.signal();
  }
  result.complete = true;
  return 0;
}

/// The file first. If it cannot be written, the figures still reach the user.
bool save(results::ResultStore& store, const results::Result& result) {
  try {
    store.finish(result);
    return true;
  } catch (const bench::RunError& error) {
    tell(error.what());
    return false;
  }
}

}  // namespace

ExitCode run_command(const Arguments& arguments, const bench::Catalog& catalog) {
  const bool resume = arguments.switches.contains("resume");
  const plan::Request request = request_of(arguments);
  const std::string format = read_format(request.front(), result_formats);
  const plan::Value* const out = plan::single_value(request.front(), "out");
  if (resume && out == nullptr) throw bench::UsageError("--resume needs the run's result file: add --out FILE");
  if (out != nullptr && out->text.empty()) throw bench::UsageError(out->place + ": the file name is empty");
  results::Result result = start_result(arguments, request);
  plan::Plan plan = plan::make_plan(request, catalog, result.machine);

  measure::catch_interrupts();
  auto store = out != nullptr ? results::ResultStore(out->text) : results::ResultStore::in_folder("results", result.run.started);
  if (resume && store.has_earlier_run()) {
    carry_over(results::read_result(store.path()), result, plan);
    tell(fmt::format("resuming after {} finished cases", result.cases.size()));
  } else if (const auto aside = store.set_aside_journal()) {
    tell("the cases of an unfinished earlier run are now in " + aside->string());
  }
  store.begin(result);
  for (const std::string& note : plan.notes) tell(note);

  const int signal = measure_into(result, store, plan, catalog);
  const bool saved = save(store, result);
  print(result, format);
  if (saved) tell("results are in " + store.path().string());
  if (signal != 0) {
    tell("interrupted; to finish, run again with --resume --out " + store.path().string());
    return exit_code_for_signal(signal);
  }
  const ExitCode code = exit_code_for(result.cases);
  return code == ExitCode::passed && !saved ? ExitCode::could_not_run : code;
}

}  // namespace portbench::cli
