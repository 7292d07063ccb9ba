#pragma once

#include <optional>
#include <string>
#include <vector>

#include "portbench/accept/specification.hpp"

namespace portbench::accept {

/// What the rule judges: its counter, or else the case's rate by its statistic. Nothing if the
/// reading has none.
std::optional<double> value_of(const imports::Reading& reading, const Rule& rule);

/// Each way in which one reading fails the rule. What a file does not say fails a limit on it.
std::vector<std::string> breaches_of(const imports::Reading& reading, const Rule& rule);

/// Whether the rule needs the size of a cache that neither it nor the reading's file gives.
bool assumes_cache(const imports::Reading& reading, const Rule& rule);

/// The counters of a Google Benchmark that are named like rates.
std::vector<std::string> rate_counters(const results::CaseResult& result);

}  // namespace portbench::accept
