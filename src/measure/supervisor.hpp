#pragma once

#include <functional>

#include "portbench/measure/protocol.hpp"
#include "portbench/plan/plan.hpp"
#include "portbench/results/result.hpp"

namespace portbench::measure {

struct Listener {
  std::function<void(const plan::Group&)> starting;
  std::function<void()> waiting;
  std::function<void(const plan::Group&, results::CaseResult)> finished;
};

Request prepare_request(const bench::Case& wanted, const plan::Settings& settings,
                        const machine::Machine& machine);

/// Measures every group of the plan, one worker at a time, so that no idle one disturbs another.
/// Throws Interrupted after Ctrl-C or SIGTERM.
void run_plan(const plan::Plan& plan, const bench::Catalog& catalog,
              const machine::Machine& machine, const Listener& listener);

}  // namespace portbench::measure
