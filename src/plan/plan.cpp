#include "portbench/plan/plan.hpp"

#include <algorithm>
#include <set>

#include "portbench/bench/text.hpp"
#include "portbench/plan/expansion.hpp"

namespace portbench::plan {
namespace {

using bench::Case;
using Fate = PlannedCase::Fate;

/// What was asked for, and never what that came to on this machine.
std::string case_id(const Case& wanted, bool by_extents) {
  std::vector<std::string> parts{wanted.kernel, wanted.backend, wanted.impl, wanted.type, wanted.layout};
  std::erase(parts, "");
  if (wanted.rank && !by_extents) parts.push_back("rank=" + std::to_string(*wanted.rank));
  if (!wanted.size.empty()) parts.push_back((by_extents ? "extents=" : "size=") + wanted.size);
  if (!wanted.traits.empty()) parts.push_back("traits=" + bench::join(wanted.traits, "+"));
  if (wanted.threads) parts.push_back("threads=" + std::to_string(*wanted.threads));
  for (const auto& [name, value] : wanted.params) parts.push_back(bench::join({name, value}, "="));
  if (wanted.cold_cache) parts.emplace_back("cache=cold");
  return bench::join(parts, "/");
}

bool runs_on(const bench::Implementation& impl, const std::string& backend) {
  return impl.backends.empty() || bench::contains(impl.backends, backend);
}

/// Why the kernel has nothing of this name at all, or nothing if it does.
std::string mismatch(const bench::KernelSpec& kernel, const Case& wanted) {
  const auto impl = std::ranges::find(kernel.impls, wanted.impl, &bench::Implementation::name);
  if (impl == kernel.impls.end()) return kernel.name + " has no " + wanted.impl + " implementation";
  if (!runs_on(*impl, wanted.backend)) {
    return wanted.impl + " runs only on " + bench::join(impl->backends, " and ");
  }
  if (!wanted.type.empty() && !bench::contains(kernel.types, wanted.type)) {
    return kernel.name + " takes " + bench::join(kernel.types, " and ") + ", not " + wanted.type;
  }
  return {};
}

std::string obstacle(const bench::KernelSpec& kernel, const Case& wanted) {
  if (wanted.rank && !bench::contains(kernel.ranks, *wanted.rank)) {
    return kernel.name + " has no rank " + std::to_string(*wanted.rank);
  }
  if (!wanted.layout.empty() && !bench::contains(kernel.layouts, wanted.layout)) {
    return kernel.name + " has no " + wanted.layout + " layout";
  }
  return kernel.obstacle ? kernel.obstacle(wanted) : "";
}

class Planner {
 public:
  Planner(const bench::Catalog& catalog, const machine::Machine& machine)
      : catalog_(catalog), machine_(machine) {}

  void add_sweep(const Entries& entries) {
    const Selection selection = read_selection(entries, catalog_);
    const Sampling sampling = read_sampling(entries);
    for (const Site& site : sites_of(selection, catalog_, machine_)) {
      if (!site.obstacle.empty() && !site.named) {
        const std::string note = "leaving out " + site.obstacle;
        if (!bench::contains(plan_.notes, note)) plan_.notes.push_back(note);
        continue;
      }
      for (const bench::KernelSpec* kernel : selection.kernels) {
        for (const Variant& variant : variants_of(selection, *kernel, site, machine_)) {
          add_group(selection, sampling, *kernel, site, variant);
        }
      }
    }
  }

  Plan finish(const Settings& settings) {
    if (!any_runs_ && !first_failure_.empty()) throw bench::RunError(first_failure_);
    if (!any_matches_) throw bench::UsageError("the selection matches nothing: " + first_mismatch_);
    plan_.settings = settings;
    return std::move(plan_);
  }

 private:
  void add_group(const Selection& selection, const Sampling& sampling,
                 const bench::KernelSpec& kernel, const Site& site, const Variant& variant) {
    std::vector<std::string> impls = selection.impls.named;
    for (const auto& impl : kernel.impls) {
      const bool wanted = selection.impls.all || impls.empty();
      if (wanted && runs_on(impl, site.backend->name) && !bench::contains(impls, impl.name)) impls.push_back(impl.name);
    }
    Group group{sampling};
    for (const std::string& impl : impls) {
      PlannedCase planned{variant.spec};
      planned.spec.impl = impl;
      planned.spec.id = case_id(planned.spec, variant.by_extents);
      planned.optional = selection.impls.all && !bench::contains(selection.impls.named, impl);
      decide(planned, kernel, site);
      // `all` means all that exist. If none does, the first one says why.
      if (planned.optional && planned.fate == Fate::skip && impl != impls.front()) continue;
      require_within_case_limit(++cases_);
      if (seen_.emplace(planned.spec.id, planned.spec.device).second) group.cases.push_back(std::move(planned));
    }
    if (!group.cases.empty()) plan_.groups.push_back(std::move(group));
  }

  void decide(PlannedCase& planned, const bench::KernelSpec& kernel, const Site& site) {
    planned.traffic = Value{"", planned.spec.id}.read([&](const auto&) { return kernel.traffic(planned.spec); });
    planned.reason = mismatch(kernel, planned.spec);
    if (planned.reason.empty()) {
      any_matches_ = true;
      planned.reason = obstacle(kernel, planned.spec);
    } else if (first_mismatch_.empty()) {
      first_mismatch_ = planned.reason;
    }
    if (!planned.reason.empty()) {
      planned.fate = Fate::skip;
    } else if (!site.obstacle.empty()) {
      planned.fate = Fate::fail;
      planned.reason = "cannot use " + site.obstacle;
      if (first_failure_.empty()) first_failure_ = planned.reason;
    } else {
      any_runs_ = true;
    }
  }

  const bench::Catalog& catalog_;
  const machine::Machine& machine_;
  Plan plan_;
  std::set<std::pair<std::string, std::optional<int>>> seen_;
  std::size_t cases_ = 0;
  bool any_matches_ = false;
  bool any_runs_ = false;
  std::string first_mismatch_;
  std::string first_failure_;
};

}  // namespace

Plan make_plan(const Request& request, const bench::Catalog& catalog, const machine::Machine& machine) {
  const Settings settings = read_settings(request.front());
  Planner planner(catalog, machine);
  for (const Entries& sweep : request) planner.add_sweep(sweep);
  return planner.finish(settings);
}

}  // namespace portbench::plan
