#include "portbench/gate/removals.hpp"

#include <set>

#include "portbench/base/text.hpp"

namespace portbench::gate {
namespace {

bool selects_family(const plan::Entries& sweep, const std::string& family) {
  return !sweep.contains("kernel") ||
         std::ranges::any_of(sweep.at("kernel"), [&](const plan::Value& value) {
           const std::string name = base::lower_case(value.text);
           return name == family || name == "all";
         });
}

/// The kernels and back ends for which all implementations were asked.
std::set<std::pair<std::string, std::string>> open_choices(const plan::Plan& plan) {
  std::set<std::pair<std::string, std::string>> choices;
  for (const plan::Group& group : plan.groups) {
    for (const plan::PlannedCase& planned : group.cases) {
      if (planned.optional) choices.emplace(planned.spec.kernel, planned.spec.backend);
    }
  }
  return choices;
}

std::vector<std::string> impls_of(const measure::Reply& build, const std::string& kernel,
                                  const std::string& backend) {
  if (!build.impls.contains(kernel) || !build.impls.at(kernel).contains(backend)) return {};
  return build.impls.at(kernel).at(backend);
}

}  // namespace

std::vector<compare::Finding> removals(const plan::Request& request, const plan::Plan& plan,
                                       const bench::Catalog& catalog,
                                       const measure::Reply& baseline_build,
                                       const measure::Reply& candidate_build) {
  std::vector<compare::Finding> findings;
  const auto add = [&](const std::string& id, const std::string& what) {
    findings.push_back({.id = id,
                        .verdict = compare::Verdict::missing,
                        .reason = "only the baseline has this " + what});
  };
  for (const auto& [kernel, family] : baseline_build.families) {
    const auto selects = [&name = family](const plan::Entries& sweep) {
      return selects_family(sweep, name);
    };
    const bool is_known =
        std::ranges::count(catalog.kernels(), kernel, &bench::KernelSpec::name) > 0;
    if (!is_known && !base::contains(candidate_build.kernels, kernel) &&
        std::ranges::any_of(request.sweeps, selects))
      add(kernel, "kernel");
  }
  for (const auto& [kernel, backend] : open_choices(plan)) {
    std::vector<std::string> kept = impls_of(candidate_build, kernel, backend);
    for (const bench::Implementation& impl : catalog.kernel(kernel).impls) {
      if (impl.runs_on(backend)) kept.push_back(impl.name);
    }
    for (const std::string& impl : impls_of(baseline_build, kernel, backend)) {
      if (!base::contains(kept, impl))
        add(base::join({kernel, backend, impl}, "/"), "implementation");
    }
  }
  return findings;
}

}  // namespace portbench::gate
