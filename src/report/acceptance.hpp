#pragma once

#include <string>

#include "portbench/analysis/acceptance.hpp"
#include "portbench/report/document.hpp"

namespace portbench::report {

/// Of a large fleet it lists only the devices that fail or stand out; the other formats have all.
Document acceptance_table(const analysis::Acceptance& acceptance);
std::string acceptance_json(const analysis::Acceptance& acceptance);
std::string acceptance_junit(const analysis::Acceptance& acceptance, bool is_strict);

}  // namespace portbench::report
