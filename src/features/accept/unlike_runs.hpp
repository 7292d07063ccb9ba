#pragma once

#include "portbench/accept/specification.hpp"

namespace portbench::accept {

struct RunGroup {
  std::string name;  ///< what sets it apart, such as ", 64 threads"; empty if it is the only one
  Rule::Selection selection;
  imports::Readings readings;

  /// The rule for just these runs.
  Rule narrowed(Rule rule) const {
    rule.name += name;
    for (const auto& [axis, values] : selection) rule.selection[axis] = values;
    return rule;
  }
};

/// A bid may run one case on several thread counts or sizes, or over links of several kinds. If
/// their rates differ by more than `within`, one limit would let a slow delivery pass, so this
/// gives a group for each. Otherwise it gives one group. Throws UsageError if the devices are of
/// several models that differ so much.
std::vector<RunGroup> split_unlike_runs(const imports::Readings& readings, const Rule& rule,
                                        double within);

}  // namespace portbench::accept
