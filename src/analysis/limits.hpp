#pragma once

#include <optional>
#include <string>
#include <vector>

#include "portbench/analysis/specification.hpp"

namespace portbench::analysis {

/// What the rule judges: its counter, or else the case's rate by its statistic. Nothing if the
/// reading has none.
std::optional<double> value_of(const Reading& reading, const Rule& rule);

/// Each way in which one reading fails the rule. What a file does not say fails a limit on it.
std::vector<std::string> breaches_of(const Reading& reading, const Rule& rule);

/// Whether the rule needs the size of a cache that neither it nor the reading's file gives.
bool assumes_cache(const Reading& reading, const Rule& rule);

/// "3400 GB/s", "12.5 M items/s".
std::string rate_text(double rate, Unit unit);

/// The counters of a Google Benchmark that are named like rates.
std::vector<std::string> rate_counters(const results::CaseResult& result);

}  // namespace portbench::analysis
