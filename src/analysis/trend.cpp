#include "portbench/analysis/trend.hpp"

#include <algorithm>

namespace portbench::analysis {

std::vector<Trend> find_trends(std::vector<results::Series> all, double threshold) {
  std::vector<Trend> trends;
  for (results::Series& series : all) {
    std::ranges::stable_sort(series.points, {}, &results::Point::time);
    std::vector<double> values(series.points.size());
    std::ranges::transform(series.points, values.begin(), &results::Point::value);
    trends.push_back({std::move(series), change_points(values, threshold)});
  }
  std::ranges::stable_partition(trends, [](const Trend& trend) { return !trend.changes.empty(); });
  return trends;
}

}  // namespace portbench::analysis
