#include "portbench/health/health_run.hpp"

#include <chrono>
#include <cmath>
#include <map>

#include "portbench/cluster/together.hpp"

namespace portbench::health {
namespace {

/// One error may be a single case's. After two, the rest would each wait for their time-out.
constexpr int most_errors = 2;

}  // namespace

void examine(const plan::Plan& plan, const bench::Catalog& catalog, const machine::Machine& machine,
             const measure::Listener& listener) {
  std::map<std::optional<int>, int> errors;
  measure::Listener counting = listener;
  counting.finished = [&](const plan::Group& group, results::CaseResult finished) {
    if (finished.status == results::Status::error) ++errors[finished.spec.device];
    listener.finished(group, std::move(finished));
  };
  const measure::Lockstep alone;
  measure::Supervisor supervisor(plan.settings, catalog, machine, counting, alone);
  for (const plan::Group& group : plan.groups) {
    if (errors[group.cases.front().spec.device] < most_errors) supervisor.measure(group);
  }
}

double BurnIn::part_seconds() const { return std::clamp(seconds / 24, 0.1, 30.0); }

std::size_t BurnIn::parts(const plan::Plan& plan) const {
  return cluster::by_device(plan.burn_in).size() *
         static_cast<std::size_t>(std::ceil(seconds / part_seconds()));
}

void burn_in(const BurnIn& asked, const plan::Plan& plan, const bench::Catalog& catalog,
             const machine::Machine& machine, const measure::Listener& listener) {
  const auto elapsed = [start = std::chrono::steady_clock::now()] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const auto load = [&](const std::vector<plan::Group>& groups, const measure::Listener& shared,
                        measure::Lockstep& /*lockstep*/) {
    int errors = 0;
    measure::Listener timing = shared;
    timing.finished = [&](const plan::Group& group, results::CaseResult finished) {
      errors += finished.status == results::Status::error ? 1 : 0;
      finished.burn_in_seconds = elapsed();
      if (finished.seconds) finished.seconds->drop_samples();  // an hour's would fill gigabytes
      shared.finished(group, std::move(finished));
    };
    const measure::Lockstep alone;
    measure::Supervisor supervisor(plan.settings, catalog, machine, timing, alone);
    for (std::size_t part = 0;
         errors < most_errors && (part < groups.size() || elapsed() < asked.seconds); ++part) {
      plan::Group group = groups[part % groups.size()];
      group.cases.front().spec.id += "/part=" + std::to_string(part + 1);
      group.sampling.load_seconds = asked.part_seconds();
      group.sampling.timeout_seconds += asked.part_seconds();
      if (asked.decline > 1) {
        const double share = std::min(elapsed() / asked.seconds, 1.0);
        group.planted = {bench::Fault::Kind::slow, 1 + (asked.decline - 1) * share};
      }
      supervisor.measure(group);
    }
  };
  cluster::on_each_device(cluster::by_device(plan.burn_in), listener, load);
}

}  // namespace portbench::health
