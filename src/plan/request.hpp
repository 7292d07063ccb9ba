#pragma once

#include <utility>

#include "portbench/plan/entries.hpp"
#include "portbench/plan/settings.hpp"

namespace portbench::plan {

/// All that a command was asked to measure. It is made once, and only read afterwards.
struct Request {
  /// Reads the keys that hold for the whole run. Throws UsageError.
  explicit Request(Sweeps asked) : sweeps(std::move(asked)), settings(read_settings(shared())) {}

  /// The entries in which to look for a key that holds for the whole run.
  const Entries& shared() const { return sweeps.front(); }

  Sweeps sweeps;
  Settings settings;
};

}  // namespace portbench::plan
