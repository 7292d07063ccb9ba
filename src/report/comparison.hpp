#pragma once

#include <string>

#include "portbench/analysis/verdict.hpp"
#include "portbench/report/document.hpp"

namespace portbench::report {

/// With `brief`, for a pull request, a long list of cases that are fine is only counted.
Document comparison_table(const analysis::Comparison& comparison, bool brief);
std::string comparison_json(const analysis::Comparison& comparison);
std::string comparison_junit(const analysis::Comparison& comparison);

}  // namespace portbench::report
