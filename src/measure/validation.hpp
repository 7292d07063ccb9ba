#pragma once

#include <string>

#include "portbench/measure/protocol.hpp"
#include "portbench/plan/plan.hpp"

namespace portbench::measure {

/// The command that tries this one case again, with the same data and the same fault.
std::string repeat_command(const plan::Group& group, const Case& spec,
                           const plan::Settings& settings, const std::string& program);

/// Adds a finished case of a validation to `result`. In a self-test the verdict is on the check: it
/// passes by catching the planted fault, and a case without a fault is kept only if it fails.
void record_trial(results::Result& result, const plan::Group& group, CaseResult finished,
                  const plan::Settings& settings);

}  // namespace portbench::measure
