#pragma once

#include <unordered_set>

#include "portbench/accept/acceptance.hpp"

namespace portbench::accept {

/// Adds all that the fleet holds and the rules' verdicts do not show, so that nothing is passed
/// over without a word. `judged` are the readings that some rule has selected.
void account_for_the_rest(const imports::Fleet& fleet, const std::vector<Rule>& rules,
                          const std::unordered_set<const imports::Reading*>& judged,
                          Acceptance& acceptance);

/// Says so if the limits come from `tool`, and another program measured what they judge.
void account_for_tools(const std::string& tool,
                       const std::unordered_set<const imports::Reading*>& judged,
                       Acceptance& acceptance);

/// Adds what keeps a part of the reference from setting a limit.
void account_for_reference(const imports::Fleet& reference, Acceptance& acceptance);

}  // namespace portbench::accept
