#pragma once

#include <string>
#include <vector>

#include "portbench/results/result.hpp"

namespace portbench::run {

/// A row a case, in seconds and bytes. What is unknown is empty.
std::string to_csv(const results::Result& result);

/// For the P3 Analysis Library. The figure of merit is the median time, where lower is better.
std::string to_p3(const std::vector<results::Result>& all);

/// The axes of cases that have not run.
std::string to_csv(const std::vector<results::CaseResult>& planned);

}  // namespace portbench::run
