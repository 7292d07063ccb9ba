#include "portbench/analysis/trend.hpp"

#include <algorithm>
#include <utility>

namespace portbench::analysis {

bool Trend::has_slowed(std::size_t runs, double threshold) const {
  return std::ranges::any_of(changes, [&](const ChangePoint& change) {
    const ChangePoint since{change.index, change.before, changes.back().after};
    const double factor = std::max(since.after / since.before, since.before / since.after);
    return age_of(change) <= runs && is_worse(since) && factor > 1 + threshold;
  });
}

std::vector<Trend> find_trends(std::vector<results::Series> all, double threshold) {
  std::vector<Trend> trends;
  for (results::Series& series : all) {
    if (series.points.empty()) continue;
    std::ranges::stable_sort(series.points, {}, &results::Point::time);
    const double work = series.points.back().work;
    for (results::Point& point : series.points)
      point.value *= work / std::exchange(point.work, work);
    std::vector<double> values(series.points.size());
    std::ranges::transform(series.points, values.begin(), &results::Point::value);
    trends.push_back({std::move(series), change_points(values, threshold)});
  }
  std::ranges::stable_partition(trends, [](const Trend& trend) { return !trend.changes.empty(); });
  return trends;
}

}  // namespace portbench::analysis
