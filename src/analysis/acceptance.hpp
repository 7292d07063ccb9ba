#pragma once

#include <optional>
#include <string>
#include <vector>

#include "portbench/analysis/specification.hpp"

namespace portbench::analysis {

struct DeviceVerdict {
  std::string host;
  std::string device;  ///< empty for what a host lacks
  std::optional<int> number;
  std::optional<double> rate;  ///< the lowest, if it ran several times
  std::vector<std::string> problems;
  std::optional<double> off_median;  ///< as a share, for an outlier

  bool passed() const { return problems.empty(); }
  std::string name() const { return device.empty() ? host : host + " " + device; }
};

struct Summary {
  double min = 0;
  double mean = 0;
  double max = 0;
  double median = 0;

  double spread() const { return (max - min) / mean; }
  static Summary of(const std::vector<double>& rates);
};

/// One rule, on one of the cases that it selects.
struct RuleVerdict {
  std::string rule;
  std::string id;  ///< empty if it selects none
  Unit unit = Unit::bytes_per_second;
  bool by_best = false;
  std::optional<double> required;
  std::optional<Summary> summary;
  std::vector<std::string> problems;  ///< of the fleet as a whole
  std::vector<DeviceVerdict> devices;

  bool passed() const;
};

struct Acceptance {
  std::string name;
  std::vector<RuleVerdict> verdicts;
  std::vector<Reading> failures;  ///< wrong or failed cases, whether a rule selects them or not
  std::vector<std::string> notes;
  std::size_t hosts = 0;
  bool complete = true;

  bool passed() const;
};

/// The bid: each device must reach its median there, less this share.
struct Reference {
  const Fleet& fleet;
  double within;
};

Acceptance accept(const Specification& specification, const Fleet& fleet,
                  const std::optional<Reference>& reference);

/// "3400 GB/s", "12.5 M items/s".
std::string rate_text(double rate, Unit unit);

}  // namespace portbench::analysis
