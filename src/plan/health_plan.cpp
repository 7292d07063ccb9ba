#include "portbench/plan/health_plan.hpp"

#include <set>

#include "portbench/bench/text.hpp"
#include "portbench/plan/config_file.hpp"
#include "portbench/plan/expansion.hpp"
#include "portbench/plan/sizing.hpp"

namespace portbench::plan {
namespace {

using Place = std::optional<int>;  // a GPU, or the CPU

/// A hung device should cost minutes, and none of these cases takes more than seconds.
constexpr const char* check_timeout = "60";

/// Ranks that see the same GPUs deal them out, so that each is tested once.
std::set<Place> places_for(const Request& request, const bench::Catalog& catalog,
                           const machine::Machine& machine, const Alignment& alignment) {
  Entries entries = request.shared();
  if (entries.contains("device")) entries.insert({"backend", {{"gpu", "--device"}}});
  entries.insert({"device", {{"all", "health"}}});
  std::set<Place> places;
  int gpus = 0;
  for (const Site& site : sites_of(read_selection(entries, catalog), catalog, machine)) {
    // A GPU that is present and does not work is what the check is for.
    const bool is_expected = site.named || (alignment.needs_gpu && machine.gpus_on_bus > 0) ||
                             !machine.gpus.empty() || request.shared().contains("device");
    const bool is_ours = !site.device || gpus++ % alignment.sharers == alignment.place.value_or(0);
    if (is_ours && (site.obstacle.empty() || is_expected)) places.insert(site.device);
  }
  if (places.empty() && !alignment.keeps_failures)
    throw bench::RunError("cannot use a GPU: " + machine.gpu_obstacle);
  return places;
}

/// The sweeps of a built-in config that apply to this place, narrowed to it.
Sweeps sweeps_at(const Sweeps& sweeps, Place place, const Entries& flags,
                 const bench::Catalog& catalog) {
  Sweeps kept;
  for (Entries sweep : sweeps) {
    const Value* const backend = single_value(sweep, "backend");
    if (backend != nullptr && backend->text == (place ? "openmp" : "gpu")) continue;
    sweep["backend"] = {{place ? "cuda" : "openmp", "health"}};
    if (place) sweep["device"] = {{std::to_string(*place), "health"}};
    const Value* const kernel = single_value(sweep, "kernel");
    const bool tests_memory =
        kernel != nullptr && catalog.kernel(kernel->text).probe == bench::Probe::cells;
    for (const auto& [key, values] : flags) {
      if (key == "timeout" || key == "seed" || (key == "size" && tests_memory)) sweep[key] = values;
    }
    kept.push_back(std::move(sweep));
  }
  return kept;
}

Sweeps builtin_sweeps(const std::string& name) {
  return parse_config(builtin_configs().at(name), name);
}

/// Setting a memory test up should take a small share of its part, so a short burn-in tests less
/// memory. A core faults in about 2 GB a second, and a GPU allocates some hundreds.
void fit_into_part(PlannedCase& planned, const bench::KernelSpec& kernel,
                   const machine::Machine& machine, double part_seconds) {
  bench::Case& spec = planned.spec;
  const double rate = spec.device ? 50e9 : 0.3e9 * machine.cpu.default_threads();
  const std::int64_t past_cache =
      cache_multiple * memory_of(spec, machine).cache_bytes.value_or(assumed_cache_bytes);
  spec.extents = {std::min(spec.elements(),
                           std::max(static_cast<std::int64_t>(rate * part_seconds), past_cache))};
  planned.traffic = kernel.traffic(spec);
  planned.about = bench::describe(kernel, spec, planned.traffic);
}

/// Each GPU's worker spins on a core while it waits, so the CPU's load leaves that many free.
void add_burn_in(Plan& plan, const bench::Catalog& catalog, const machine::Machine& machine,
                 int gpus, double part_seconds) {
  for (const Group& group : plan.groups) {
    if (!group.sampling.reads_sensors || group.cases.front().fate != PlannedCase::Fate::run)
      continue;
    const bench::KernelSpec& kernel = catalog.kernel(group.cases.front().spec.kernel);
    if (!bench::contains(kernel.own_faults, bench::Fault::Kind::transient)) continue;
    PlannedCase& planned = plan.burn_in.emplace_back(group).cases.front();
    if (kernel.probe == bench::Probe::cells) fit_into_part(planned, kernel, machine, part_seconds);
    if (!planned.spec.device && gpus > 0)
      planned.spec.threads = std::max(machine.cpu.default_threads() - gpus, 1);
  }
}

}  // namespace

Plan make_health_plan(const Request& request, const bench::Catalog& catalog,
                      const machine::Machine& machine, double part_seconds, Alignment alignment) {
  if (!catalog.has_builtin_kernels())
    throw bench::UsageError("health needs the built-in kernels, which this executable leaves out");
  Sweeps checks = builtin_sweeps("core");
  checks.insert(checks.begin(), {{"check", {{"all", "health"}}}});
  for (Entries& sweep : checks) sweep["timeout"] = {{check_timeout, "health"}};

  Plan plan{request.settings};
  const std::set<Place> places = places_for(request, catalog, machine, alignment);
  for (const Place& place : places) {
    const auto asking = [&](const Sweeps& sweeps) {
      return Request(sweeps_at(sweeps, place, request.shared(), catalog));
    };
    Plan measured =
        make_plan(asking(builtin_sweeps("health")), catalog, machine, {.keeps_failures = true});
    for (Group& group : measured.groups) {
      group.sampling.reads_sensors = true;
      // A container may forbid the binding, which is no fault of the machine.
      for (PlannedCase& planned : group.cases)
        planned.optional = planned.about.probe == bench::Probe::numa;
    }
    if (measured.count(PlannedCase::Fate::run) > 0) {
      std::ranges::move(make_validation_plan(asking(checks), catalog, machine, {}).groups,
                        std::back_inserter(plan.groups));
    }
    std::ranges::move(measured.groups, std::back_inserter(plan.groups));
  }
  add_burn_in(plan, catalog, machine, static_cast<int>(places.size() - places.count({})),
              part_seconds);
  return plan;
}

}  // namespace portbench::plan
