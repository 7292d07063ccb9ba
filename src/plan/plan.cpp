#include "portbench/plan/plan.hpp"

#include "portbench/plan/planner.hpp"
#include "portbench/plan/trials.hpp"

namespace portbench::plan {

std::size_t Plan::count(PlannedCase::Fate fate) const {
  std::size_t total = 0;
  for (const Group& group : groups)
    total += std::ranges::count(group.cases, fate, &PlannedCase::fate);
  return total;
}

std::size_t Plan::case_count() const {
  std::size_t total = 0;
  for (const Group& group : groups) total += group.cases.size();
  return total;
}

Plan make_plan(const Request& request, const bench::Catalog& catalog,
               const machine::Machine& machine, Alignment alignment) {
  Planner planner(catalog, machine, alignment);
  for (const Entries& sweep : request.sweeps) {
    for (const char* key : {"values", "check"}) {
      if (const Value* value = single_value(sweep, key))
        throw base::UsageError(value->place + ": only validate takes this");
    }
    Selection selection = read_selection(sweep, catalog);
    if (alignment.place) {
      const std::vector<int> devices = devices_of(selection, machine, true);
      selection.devices = {{devices[*alignment.place % devices.size()]}};
    }
    planner.add_sweep(selection, read_sampling(sweep),
                      [&](const bench::KernelSpec& kernel, const Site& site) {
                        return variants_of(selection, kernel, site, machine);
                      });
  }
  return planner.finish(request.settings);
}

Plan make_validation_plan(const Request& request, const bench::Catalog& catalog,
                          const machine::Machine& machine, Validation depth) {
  Planner planner(catalog, machine);
  for (const Entries& sweep : request.sweeps) {
    Selection selection = read_selection(sweep, catalog);
    selection.impls.all = selection.impls.all || selection.impls.named.empty();
    Sampling sampling = read_sampling(sweep);
    sampling.samples = 0;
    sampling.processes = 1;
    if (depth.deep && !sweep.contains("timeout")) sampling.timeout_seconds = 3600;

    const bool kernels_named = sweep.contains("kernel");
    if (!sweep.contains("check")) selection.checks.all = !kernels_named;
    if (!depth.self_test) planner.add_checks(selection, sampling, depth.deep);
    if (sweep.contains("check") && !kernels_named) continue;
    planner.add_sweep(selection, sampling, [&](const bench::KernelSpec& kernel, const Site& site) {
      const TrialScope scope{selection, kernel, site, machine, request.settings.seed};
      return depth.self_test ? self_test_trials(scope) : validation_trials(scope, depth.deep);
    });
  }
  return planner.finish(request.settings);
}

}  // namespace portbench::plan
