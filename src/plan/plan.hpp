#pragma once

#include <string>
#include <vector>

#include "portbench/bench/catalog.hpp"
#include "portbench/machine/machine.hpp"
#include "portbench/plan/request.hpp"
#include "portbench/plan/settings.hpp"

namespace portbench::plan {

inline constexpr std::size_t max_cases = 100'000;

struct PlannedCase {
  enum class Fate {
    run,
    skip,  ///< the combination does not exist
    fail,  ///< it was asked for by name, and its back end is unavailable
  };

  bench::Case spec;
  bench::Traffic traffic;
  Fate fate = Fate::run;
  std::string reason;
  /// It came from `--impl all`, so a missing library skips it and is no error.
  bool optional = false;
};

/// Cases that differ only in their implementation. They share arrays, and are sampled in turn.
struct Group {
  Sampling sampling;
  std::vector<PlannedCase> cases;
};

struct Plan {
  Settings settings;
  std::vector<Group> groups;
  std::vector<std::string> notes;
};

/// Checks a request and expands it. Throws UsageError for bad input or a selection that matches
/// nothing, and RunError if all of it needs a back end that is unavailable.
Plan make_plan(const Request& request, const bench::Catalog& catalog, const machine::Machine& machine);

}  // namespace portbench::plan
