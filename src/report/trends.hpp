#pragma once

#include <string>
#include <vector>

#include "portbench/analysis/trend.hpp"
#include "portbench/report/document.hpp"

namespace portbench::report {

/// At most `width` block characters, each the median of its values. A series that moves by less
/// than `least_range` of its lowest value does not fill the height.
std::string sparkline(const std::vector<double>& values, std::size_t width, double least_range);

/// "slower at c09: 1.00 ms to 1.50 ms (+50.0%)".
std::string change_text(const analysis::Trend& trend, const analysis::ChangePoint& change);

Document trend_table(const std::vector<analysis::Trend>& trends, double threshold);
std::string trend_json(const std::vector<analysis::Trend>& trends);

}  // namespace portbench::report
