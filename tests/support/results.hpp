#pragma once

#include "portbench/results/result.hpp"

namespace portbench::test {

/// A passed case with these samples, one list a process.
inline results::CaseResult timed(const std::string& id, const results::Samples& samples) {
  return {.spec = {.id = id},
          .status = results::Status::passed,
          .seconds = results::summarise(samples)};
}

inline results::Result run_of(std::vector<results::CaseResult> cases) {
  return {.complete = true, .cases = std::move(cases)};
}

}  // namespace portbench::test
