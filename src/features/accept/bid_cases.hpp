#pragma once

#include "portbench/accept/acceptance.hpp"

// Which of a bid's runs get a rule, and which of them share one.
namespace portbench::accept {

/// The keys of the cases that get a rule by default. Those that show the hardware have its aspect.
std::map<std::string, std::string> usual_cases(const Fleet& bid, Names& notes);

struct RunGroup {
  std::string name;  ///< what sets it apart, such as ", 64 threads"; empty if it is the only one
  Rule::Selection selection;
  Readings readings;
};

/// A bid may run one case on several thread counts or sizes, or over links of several kinds. If
/// their rates differ by more than `within`, one limit would let a slow delivery pass, so this
/// gives a group for each. Otherwise it gives one group. Throws UsageError if the devices are of
/// several models that differ so much.
std::vector<RunGroup> split_unlike_runs(const Readings& readings, const Rule& rule, double within);

}  // namespace portbench::accept
