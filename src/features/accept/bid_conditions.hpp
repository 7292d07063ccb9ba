#pragma once

#include "portbench/accept/acceptance.hpp"

// What a rule asks beside its limit, so that a delivery is built and measured as the bid was. Each
// function takes the readings of one case, and asks no more than the least of them has.
namespace portbench::accept {

/// A pattern that matches only this text.
std::string as_pattern(std::string text);

/// Nothing unless all the readings name a model.
Names model_patterns(const Readings& readings);

/// Those that were measured.
std::int64_t devices_on_each_host(const Readings& readings);

/// Those of the measured model, idle ones included.
std::int64_t gpus_in_each_host(const Readings& readings);

void add_gpu_facts(const Readings& readings, Rule& rule);
void add_host_facts(const Readings& readings, Rule& rule);

/// The samples and the devices, and whether the arrays may fit in the cache.
void add_counts(const Readings& readings, Rule& rule);

/// STREAM's rules want each array to be four times the cache. So a CPU's log, which does not give
/// the cache, tells how large it may be, and a delivery on far smaller arrays does not pass.
void add_implied_cache(const Readings& readings, Rule& rule);

}  // namespace portbench::accept
