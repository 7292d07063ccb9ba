#pragma once

#include "portbench/render/document.hpp"
#include "portbench/results/result.hpp"

// The findings of a result that `judge_health` has judged.
namespace portbench::health {

/// "Sound: ...", "No fault found: ..." or "Not sound: ...", with the counts.
std::string health_verdict(const std::vector<results::HealthFinding>& findings);

render::Document health_table(const results::Result& result);
std::string health_junit(const results::Result& result);

}  // namespace portbench::health
