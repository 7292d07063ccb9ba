#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "portbench/analysis/fleet.hpp"

namespace portbench::analysis {

struct Rule {
  std::string name;

  /// The values that a case may have, by axis, spelled as in its id. Parameters have their prefix.
  std::map<std::string, std::vector<std::string>> selection;
  bool by_best = false;

  std::optional<double> min;
  Unit min_unit = Unit::bytes_per_second;
  std::optional<double> min_share_of_peak;
  std::optional<double> max_spread;
  std::optional<std::int64_t> devices;  ///< on each host
  std::optional<std::int64_t> hosts;

  std::optional<std::int64_t> min_samples;
  std::optional<double> min_cache_multiple;
  std::optional<std::int64_t> cache_bytes;  ///< for files that do not say
  bool together = false;

  bool selects_host(const Reading& reading) const;
  bool selects(const Reading& reading) const;
};

struct Specification {
  std::string name;
  std::vector<Rule> rules;
};

// These throw UsageError, with the rule and the key.
Specification parse_specification(const std::string& text, const std::string& source);
Specification read_specification(const std::string& path);

}  // namespace portbench::analysis
