#pragma once

#include <functional>

#include "portbench/measure/supervisor.hpp"

namespace portbench::cluster {

/// Runs `work(member, lockstep)` on as many threads, which the lockstep joins. One that ends, or
/// throws, keeps no other waiting. The first exception is thrown again at the end.
void in_lockstep(std::size_t members,
                 const std::function<void(std::size_t, measure::Lockstep&)>& work);

/// As `run_plan`, but each GPU case runs on all its GPUs at once. The CPU's cases come first.
void run_together(const plan::Plan& plan, const bench::Catalog& catalog,
                  const machine::Machine& machine, const measure::Listener& listener);

}  // namespace portbench::cluster
