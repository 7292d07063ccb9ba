#include "portbench/measure/supervisor.hpp"

#include <optional>

#include "portbench/measure/assessment.hpp"
#include "portbench/measure/group.hpp"
#include "portbench/measure/worker_process.hpp"
#include "portbench/plan/sizing.hpp"

namespace portbench::measure {
namespace {

/// Caches do not evict in strict order of age, so reading their own size is not enough.
std::int64_t eviction_bytes(const bench::Case& wanted, const machine::Machine& machine) {
  if (!wanted.cold_cache) return 0;
  return plan::cache_multiple *
         plan::memory_of(wanted, machine).cache_bytes.value_or(plan::assumed_cache_bytes);
}

}  // namespace

Request prepare_request(const bench::Case& wanted, const plan::Settings& settings,
                        const machine::Machine& machine) {
  return {Request::Op::prepare, wanted, settings.seed, settings.fault,
          eviction_bytes(wanted, machine)};
}

void run_plan(const plan::Plan& plan, const bench::Catalog& catalog,
              const machine::Machine& machine, const Listener& listener) {
  const Environment user = current_environment();
  std::optional<WorkerProcess> worker;
  for (const plan::Group& group : plan.groups) {
    listener.starting(group);
    const bench::Case& first = group.cases.front().spec;
    WorkerCommand command{.environment = worker_environment(
                              user, first, catalog.backend(first.backend), machine.cpu)};
    // Threads that spin only help a timing, and on a busy machine they make each loop wait its
    // turn.
    if (group.sampling.samples == 0) command.environment.emplace("OMP_WAIT_POLICY", "passive");
    if (!worker || worker->command() != command) worker.emplace(command, listener.waiting);
    if (group.needs_own_process()) worker->drop();

    Request prepare = prepare_request(first, plan.settings, machine);
    prepare.fault = fault_of(group, plan.settings);
    if (group.is_named_check) prepare.op = Request::Op::verify;
    std::vector<results::CaseResult> results = measure_group(group, prepare, *worker);
    if (group.needs_own_process()) worker->drop();
    for (std::size_t i = 0; i < results.size(); ++i) {
      assess(results[i], group.cases[i].traffic,
             group.is_named_check ? bench::Fault{} : prepare.fault, machine);
      listener.finished(group, std::move(results[i]));
    }
  }
}

}  // namespace portbench::measure
