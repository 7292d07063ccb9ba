#pragma once

#include "portbench/plan/plan.hpp"

namespace portbench::health {

/// What `health` runs on the CPU and on each GPU: the named checks, the built-in config `core` as a
/// validation, and the config `health`. Those of its cases that check every run form the burn-in.
///
/// The request's `backend` and `device` narrow the devices, and its `size` is that of the memory
/// test. `machine` gives the memory that is free. `part_seconds` is how long the burn-in stays with
/// one case. Throws as `make_plan` does.
plan::Plan make_health_plan(const plan::Request& request, const bench::Catalog& catalog,
                            const machine::Machine& machine, double part_seconds = 0,
                            plan::Alignment alignment = {});

}  // namespace portbench::health
