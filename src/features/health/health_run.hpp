#pragma once

#include "portbench/measure/supervisor.hpp"

// The two phases of a health check. In both, a device that keeps failing to run is given up.
namespace portbench::health {

/// Measures the plan's groups, on one device after another.
void examine(const plan::Plan& plan, const bench::Catalog& catalog, const machine::Machine& machine,
             const measure::Listener& listener);

struct BurnIn {
  double seconds = 0;
  double decline = 1;  ///< an injected fault: the slowdown that the end has reached

  /// How long a device stays with one kernel. A kill loses no more than this.
  double part_seconds() const;
  /// About how many parts all devices will report.
  std::size_t parts(const plan::Plan& plan) const;
};

/// Loads all devices at once. Each takes the plan's burn-in groups in turn, and at least once.
void burn_in(const BurnIn& asked, const plan::Plan& plan, const bench::Catalog& catalog,
             const machine::Machine& machine, const measure::Listener& listener);

}  // namespace portbench::health
