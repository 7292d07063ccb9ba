#include "portbench/cli/execution.hpp"

#include <fmt/chrono.h>

#include <ctime>

#include "portbench/base/interrupt.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/cli/resume.hpp"
#include "portbench/measure/environment.hpp"
#include "portbench/measure/supervisor.hpp"
#include "portbench/render/progress.hpp"

namespace portbench::cli {

std::string utc_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

results::Result start_result(const RunRequest& request, const bench::Catalog& catalog) {
  const plan::Settings& settings = request.cases.settings;
  results::Result result{.build = results::this_build(), .machine = machine::describe_machine()};
  result.build.libraries = catalog.libraries();
  result.machine.label = settings.label.value_or(result.machine.label);
  result.machine.cpu.peak_bytes_per_second = settings.peak_bytes_per_second;
  result.run = {.started = utc_now(),
                .command = request.command,
                .seed = settings.seed,
                .injected_fault = settings.fault.text(),
                .environment = measure::speed_variables(measure::current_environment()),
                .sweeps = to_stored(request.cases.sweeps),
                .together = request.launch == RunRequest::Launch::together};
  result.run.commit = settings.commit;
  return result;
}

int execute(const plan::Plan& plan, const bench::Catalog& catalog, results::Result& result,
            const Runner& runner, const Record& record) {
  for (const std::string& note : plan.notes) tell(note);
  render::Progress progress(runner.cases);
  std::string current;
  const measure::Listener listener{
      .starting =
          [&](const plan::Group& group) { progress.start(current = group.cases.front().spec.id); },
      .waiting = [&] { progress.redraw(); },
      .finished =
          [&](const plan::Group& group, results::CaseResult finished) {
            if (!finished.library.empty())
              result.build.libraries[finished.spec.impl] = finished.library;
            if (finished.seconds || !runner.counts_only_timed) progress.finish_one();
            record(group, std::move(finished));
          },
      .starting_process =
          [&](int process, int processes) {
            progress.start(fmt::format("process {} of {} of {}", process, processes, current));
          }};
  try {
    runner.run(plan, catalog, result.machine, listener);
  } catch (const base::Interrupted& interrupted) {
    return interrupted.signal();
  }
  result.complete = true;
  return 0;
}

bool save(results::ResultStore& store, const results::Result& result,
          const results::Annotate& annotate) {
  const bool saved = attempt([&] { store.finish(result, annotate); });
  for (const auto& path : store.set_aside())
    tell("an earlier run's cases are now in " + path.string());
  return saved;
}

}  // namespace portbench::cli
