#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "portbench/bench/fault.hpp"
#include "portbench/plan/entries.hpp"

namespace portbench::plan {

/// How long to measure each case of a sweep.
struct Sampling {
  std::optional<int> samples;  ///< 0: check only
  double max_seconds = 1;
  double timeout_seconds = 301;
  int processes = 1;
  /// Without it, a case that samples for a second gets a window.
  std::optional<double> energy_seconds;
  bool reads_sensors = false;  ///< clocks, temperature, power and error counts join the metrics
  /// For a part of a burn-in: samples go on until the case has taken this long, with its set-up.
  std::optional<double> load_seconds;

  friend auto operator<=>(const Sampling&, const Sampling&) = default;
};

/// What holds for a whole run.
struct Settings {
  std::uint64_t seed = 1;
  std::optional<double> peak_bytes_per_second;
  std::optional<std::string> label;
  std::string commit;
  bench::Fault fault;
};

Sampling read_sampling(const Entries& entries);
Settings read_settings(const Entries& entries);

}  // namespace portbench::plan
