#pragma once

#include <string>
#include <vector>

#include "portbench/render/document.hpp"
#include "portbench/trend/trend.hpp"

namespace portbench::trend {

/// At most `width` block characters, each the median of its values. A series that moves by less
/// than `least_range` of its lowest value does not fill the height.
std::string sparkline(const std::vector<double>& values, std::size_t width, double least_range);

/// "slower at c09: 1.00 ms to 1.50 ms (+50.0%)".
std::string change_text(const Trend& trend, const ChangePoint& change);

render::Document trend_table(const std::vector<Trend>& trends, double threshold);
std::string trend_json(const std::vector<Trend>& trends);

/// A page with a chart for each series, in their order.
std::string history_page(const std::vector<Trend>& trends, double threshold);

}  // namespace portbench::trend
