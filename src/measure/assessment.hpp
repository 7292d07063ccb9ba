#pragma once

#include "portbench/measure/device_watch.hpp"
#include "portbench/plan/plan.hpp"
#include "portbench/results/result.hpp"

namespace portbench::measure {

/// Adds what a reader must know to trust a result: its warnings and, if it really measured the
/// memory, its share of the peak.
void assess(results::CaseResult& result, const bench::Traffic& traffic, const bench::Fault& fault,
            const machine::Machine& machine);

void add_throttling(results::CaseResult& result, const DeviceRecord& record);
void add_power(results::CaseResult& result, double watts, double run_seconds);

}  // namespace portbench::measure
