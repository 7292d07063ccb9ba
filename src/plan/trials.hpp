#pragma once

#include <cstdint>
#include <vector>

#include "portbench/plan/expansion.hpp"

// The cases on which validation tries a kernel. An axis that the selection names keeps to those
// values; any other takes all that the kernel has.
namespace portbench::plan {

struct TrialScope {
  const Selection& selection;
  const KernelSpec& kernel;
  const Site& site;
  const Machine& machine;
  std::uint64_t seed;
};

/// Every pair of values of any two axes, on awkward shapes; edge lengths; and one case past the
/// cache. `deep` adds other such sets, and sizes past 2^31 and 2^32.
std::vector<Variant> validation_trials(const TrialScope& scope, bool deep);

/// A few cases with elements, each with every wrong-answer fault and with none.
std::vector<Variant> self_test_trials(const TrialScope& scope);

}  // namespace portbench::plan
