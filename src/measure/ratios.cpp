#include "portbench/measure/ratios.hpp"

#include "portbench/bench/axis.hpp"

namespace portbench::measure {
namespace {

/// Bytes count as elements, so that a narrower type does not pass for less work.
double amount_of_work(const results::CaseResult& result) {
  const bool is_typed =
      result.merit() == bench::Merit::bytes_per_second && !result.spec.type.empty();
  return result.work(result.merit()) / (is_typed ? bench::element_bytes(result.spec.type) : 1);
}

}  // namespace

void add_ratios(std::span<const plan::Group> groups, std::span<results::CaseResult> results) {
  std::vector<const plan::PlannedCase*> planned;
  for (const plan::Group& group : groups) {
    for (const plan::PlannedCase& each : group.cases) planned.push_back(&each);
  }
  for (std::size_t n = 0; n < results.size(); ++n) {
    const auto& versus = planned[n]->versus;
    if (!versus) continue;
    const auto found = std::ranges::find(planned, versus->first, &plan::PlannedCase::spec);
    if (found == planned.end()) continue;
    results::CaseResult& own = results[n];
    const results::CaseResult& first = results[found - planned.begin()];
    if (!own.seconds || !first.seconds) continue;
    results::Versus vs{versus->axis, bench::axis_value(versus->first, versus->axis)};
    results::compare_in_turn(*own.seconds, *first.seconds, vs);
    if (own.spec.elements() != first.spec.elements() && own.merit() == first.merit())
      vs.work_ratio = amount_of_work(own) / amount_of_work(first);
    own.vs = vs;
  }
}

}  // namespace portbench::measure
