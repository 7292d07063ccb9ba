#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "portbench/plan/expansion.hpp"
#include "portbench/plan/plan.hpp"

namespace portbench::plan {

/// Gathers a plan: names each case, decides whether it can run, and leaves out repeats.
class Planner {
 public:
  using Variants = std::function<std::vector<Variant>(const bench::KernelSpec&, const Site&)>;

  Planner(const bench::Catalog& catalog, const machine::Machine& machine, Alignment alignment = {})
      : catalog_(catalog), machine_(machine), alignment_(alignment) {}

  void add_sweep(const Selection& selection, const Sampling& sampling, const Variants& variants);
  void add_checks(const Selection& selection, const Sampling& sampling, bool deep);

  /// Throws if nothing matches, or everything needs a back end that is unavailable.
  Plan finish(const Settings& settings);

 private:
  std::vector<Site> usable_sites(const Selection& selection);
  void add_group(const Selection& selection, const Sampling& sampling,
                 const bench::KernelSpec& kernel, const Site& site, const Variant& variant);
  void decide(PlannedCase& planned, const bench::KernelSpec& kernel);
  void place(PlannedCase planned, const Site& site, Group& group, bool only_if_it_fits);

  const bench::Catalog& catalog_;
  const machine::Machine& machine_;
  Alignment alignment_;
  Plan plan_;
  std::set<std::pair<std::string, std::optional<int>>> seen_;
  /// Places in the plan, by all that a group's cases share. They may come from several sweeps.
  std::map<std::tuple<std::string, std::optional<int>, std::vector<std::int64_t>, Sampling>,
           std::size_t>
      groups_;
  std::size_t cases_ = 0;
  bool any_matches_ = false;
  bool any_runs_ = false;
  std::string first_mismatch_;
  std::string first_failure_;
};

}  // namespace portbench::plan
