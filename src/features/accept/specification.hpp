#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "portbench/base/errors.hpp"
#include "portbench/base/text.hpp"
#include "portbench/import/fleet.hpp"

namespace portbench::accept {

using base::UsageError;
using bench::Merit;
using imports::Fleet;
using imports::Reading;
using imports::Readings;
using results::CaseResult;
using results::filtered;
using results::mapped;
using Names = std::vector<std::string>;

struct Rule {
  using Selection = std::map<std::string, std::vector<std::string>>;

  std::string name;

  /// The values that a case may have, by axis, spelled as in its id. Parameters have their prefix.
  Selection selection;
  bool by_best = false;

  std::optional<double> min;
  Merit min_unit = Merit::bytes_per_second;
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
  Names models;
  Names drivers;
  std::string min_driver;
  std::optional<std::int64_t> min_memory_bytes;
  std::optional<bool> ecc;
  std::optional<double> min_power_watts;

  /// The id that it selects, unescaped, if it gives just one and that has no wildcard.
  std::optional<std::string> only_id() const;
  bool selects_host(const Reading& reading) const;
  bool selects(const Reading& reading) const;
  /// Whether it asks for this case's size, and not for whatever fills the memory.
  bool names_size_of(const Reading& reading) const;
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

/// What the rule judges: its counter, or else the case's rate by its statistic. Nothing if the
/// reading has none.
std::optional<double> value_of(const Reading& reading, const Rule& rule);

/// Each way in which one reading fails the rule. What a file does not say fails a limit on it.
std::vector<std::string> breaches_of(const Reading& reading, const Rule& rule);

/// Whether the rule needs the size of a cache that neither it nor the reading's file gives.
bool assumes_cache(const Reading& reading, const Rule& rule);

/// The counters of a Google Benchmark that are named like rates.
Names rate_counters(const CaseResult& result);

struct RunGroup {
  std::string name;  ///< what sets it apart, such as ", 64 threads"; empty if it is the only one
  Rule::Selection selection;
  Readings readings;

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
std::vector<RunGroup> split_unlike_runs(const Readings& readings, const Rule& rule, double within);

struct Contract {
  Specification specification;
  std::vector<std::string> notes;  ///< on limits that are looser than was asked
};

/// A rule for each case of the bid, or for those of these kernels: its rate less `within`, its
/// samples, and its devices. The first rule for each device has the device's facts too. Throws
/// UsageError for a bid that no specification could pass.
Contract contract_from(const Fleet& bid, double within, const Names& kernels);

/// The keys that `contract_from` sets, as JSON with one rule to a paragraph. Limits have four
/// digits, and are rounded so that what met them still does.
std::string specification_text(const Specification& specification, const std::string& description);

}  // namespace portbench::accept
