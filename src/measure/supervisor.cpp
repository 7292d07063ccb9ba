#include "portbench/measure/supervisor.hpp"

#include <memory>

#include "portbench/measure/assessment.hpp"
#include "portbench/measure/group.hpp"

#include "portbench/plan/sizing.hpp"

namespace portbench::measure {
namespace {

/// Caches do not evict in strict order of age, so reading their own size is not enough.
std::int64_t eviction_bytes(const bench::Case& wanted, const machine::Machine& machine) {
  if (!wanted.cold_cache) return 0;
  return plan::cache_multiple *
         plan::memory_of(wanted, machine).cache_bytes.value_or(plan::assumed_cache_bytes);
}

/// Null if there is nothing to watch. A link is always read, to show the state that it had under
/// load.
std::unique_ptr<Watch> watch_for(const plan::Group& group, const machine::Machine& machine) {
  const plan::PlannedCase& first = group.cases.front();
  const bool reads_sensors = group.sampling.reads_sensors;
  if (!first.spec.device) {
    return reads_sensors ? std::make_unique<DeviceWatch>(std::nullopt, machine::cpu_sensors())
                         : nullptr;
  }
  const machine::Gpu* const gpu = machine.find_gpu(*first.spec.device);
  const auto nvml = gpu == nullptr ? std::nullopt : machine::Nvml::open(gpu->uuid);
  if (!nvml) return nullptr;
  machine::Sensors sensors;
  if (first.about.probe == bench::Probe::link) sensors = machine::link_sensors(*nvml);
  if (reads_sensors) sensors = machine::gpu_sensors(*nvml);
  return std::make_unique<DeviceWatch>(nvml, sensors);
}

}  // namespace

Request prepare_request(const bench::Case& wanted, const plan::Settings& settings,
                        const machine::Machine& machine) {
  return {Request::Op::prepare, wanted, settings.seed, settings.fault,
          eviction_bytes(wanted, machine)};
}

void Supervisor::measure(const plan::Group& group) {
  listener_.starting(group);
  // The worker refuses to prepare a case that it cannot run.
  const auto runs =
      std::ranges::find(group.cases, plan::PlannedCase::Fate::run, &plan::PlannedCase::fate);
  const bench::Case& first = (runs == group.cases.end() ? group.cases.front() : *runs).spec;
  WorkerCommand command{.environment = worker_environment(
                            user_, first, catalog_.backend(first.backend), machine_.cpu)};
  if (!group.is_named_check)
    place_threads(command.environment, first, catalog_.kernel(first.kernel), machine_.cpu);
  // Threads that spin only help a timing, and on a busy machine they make each loop wait its turn.
  if (group.sampling.samples == 0) command.environment.emplace("OMP_WAIT_POLICY", "passive");
  if (!worker_ || worker_->command() != command) worker_.emplace(command, listener_.waiting);
  if (group.needs_own_process()) worker_->drop();

  Request prepare = prepare_request(first, settings_, machine_);
  prepare.fault = fault_of(group, settings_);
  if (group.is_named_check) prepare.op = Request::Op::verify;
  const std::unique_ptr<Watch> watch = watch_for(group, machine_);
  std::vector<results::CaseResult> results =
      measure_group(group, prepare, *worker_, lockstep_, watch.get());
  if (group.needs_own_process()) worker_->drop();
  for (std::size_t i = 0; i < results.size(); ++i) {
    assess(results[i], group.cases[i].traffic,
           group.is_named_check ? bench::Fault{} : prepare.fault, machine_);
    listener_.finished(group, std::move(results[i]));
  }
}

void run_plan(const plan::Plan& plan, const bench::Catalog& catalog,
              const machine::Machine& machine, const Listener& listener) {
  const Lockstep alone;
  Supervisor supervisor(plan.settings, catalog, machine, listener, alone);
  for (const plan::Group& group : plan.groups) supervisor.measure(group);
}

}  // namespace portbench::measure
