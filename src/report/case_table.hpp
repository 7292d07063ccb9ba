#pragma once

#include "portbench/report/document.hpp"
#include "portbench/results/result.hpp"

namespace portbench::report {

/// The machine, a row a case, the warnings and a count of the verdicts.
Document case_table(const results::Result& result);

/// "12 passed, 1 wrong."
std::string verdict_counts(const results::Result& result);

}  // namespace portbench::report
