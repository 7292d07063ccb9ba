#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "portbench/import/fleet.hpp"

namespace portbench::accept {

struct Rule {
  using Selection = std::map<std::string, std::vector<std::string>>;

  std::string name;

  /// The values that a case may have, by axis, spelled as in its id. Parameters have their prefix.
  Selection selection;
  bool by_best = false;

  std::optional<double> min;
  bench::Merit min_unit = bench::Merit::bytes_per_second;
  std::optional<double> min_share_of_peak;
  std::optional<double> max_seconds;
  std::optional<double> max_latency_seconds;  ///< of one item
  std::string counter;  ///< if it is set, `min` and `max` are of the case's metric of this name
  std::optional<double> max;
  std::optional<double> max_spread;
  std::optional<std::int64_t> devices;  ///< on each host
  std::optional<std::int64_t> hosts;

  std::optional<std::int64_t> min_samples;
  std::optional<double> min_cache_multiple;
  std::optional<std::int64_t> cache_bytes;  ///< for files that do not say
  bool together = false;
  bool allows_cache = false;  ///< a rate counts even if the data fit in the cache

  // Facts of each device. The lists hold patterns, of which one must fit.
  std::vector<std::string> models;
  std::vector<std::string> drivers;
  std::string min_driver;
  std::optional<std::int64_t> min_memory_bytes;
  std::optional<bool> ecc;
  std::optional<double> min_power_watts;

  bool selects_host(const imports::Reading& reading) const;
  bool selects(const imports::Reading& reading) const;
  /// Whether it asks for this case's size, and not for whatever fills the memory.
  bool names_size_of(const imports::Reading& reading) const;
};

struct Specification {
  std::string name;
  std::vector<Rule> rules;
  std::size_t hosts = 0;  ///< that must report, whatever the rules select
  std::string tool;       ///< that measured the bid; empty if it is not known
};

// These throw UsageError, with the rule and the key.
Specification parse_specification(const std::string& text, const std::string& source);
Specification read_specification(const std::string& path);

}  // namespace portbench::accept
