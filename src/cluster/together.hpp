#pragma once

#include <functional>
#include <map>

#include "portbench/measure/supervisor.hpp"

namespace portbench::cluster {

using measure::Listener;
using measure::Lockstep;

/// Runs `work(member, lockstep)` on as many threads, which the lockstep joins. One that ends, or
/// throws, keeps no other waiting. The first exception is thrown again at the end.
void in_lockstep(std::size_t members, const std::function<void(std::size_t, Lockstep&)>& work);

/// The CPU's are those without a number.
using GroupsByDevice = std::map<std::optional<int>, std::vector<plan::Group>>;
GroupsByDevice by_device(const std::vector<plan::Group>& groups);

using DeviceWork = std::function<void(const std::vector<plan::Group>&, const Listener&, Lockstep&)>;

/// Runs `work` for each device at once. The listener that it gets calls `listener` under a lock.
void on_each_device(const GroupsByDevice& devices, const Listener& listener,
                    const DeviceWork& work);

/// As `run_plan`, but each GPU case runs on all its GPUs at once. The CPU's cases come first.
void run_together(const plan::Plan& plan, const bench::Catalog& catalog,
                  const machine::Machine& machine, const Listener& listener);

}  // namespace portbench::cluster
