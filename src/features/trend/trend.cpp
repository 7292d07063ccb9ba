#include "portbench/trend/trend.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace portbench::trend {

bool Trend::has_slowed(std::size_t runs, double threshold) const {
  return std::ranges::any_of(changes, [&](const ChangePoint& change) {
    const ChangePoint since{change.index, change.before, changes.back().after};
    const double factor = std::max(since.after / since.before, since.before / since.after);
    return age_of(change) <= runs && is_worse(since) && factor > 1 + threshold;
  });
}

double Trend::recent_slowdown() const {
  constexpr std::size_t recent_runs = 30;
  const auto first = std::ranges::find_if(
      changes, [&](const ChangePoint& change) { return age_of(change) <= recent_runs; });
  return first == changes.end() ? 1 : slowdown_of({0, first->before, changes.back().after});
}

std::vector<Trend> find_trends(std::vector<Series> all, double threshold) {
  std::vector<Trend> trends;
  for (Series& series : all) {
    if (series.points.empty()) continue;
    std::ranges::stable_sort(series.points, {}, &Point::time);
    const double work = series.points.back().work;
    for (Point& point : series.points) {
      if (work > 0 && point.work > 0) point.value *= work / std::exchange(point.work, work);
    }
    std::vector<double> values(series.points.size());
    std::ranges::transform(series.points, values.begin(), &Point::value);
    trends.push_back({std::move(series), change_points(values, threshold)});
  }
  std::ranges::stable_sort(trends, std::greater(), [](const Trend& trend) {
    const double latest = trend.changes.empty() ? 0 : trend.slowdown_of(trend.changes.back());
    return std::tuple(trend.has_failed(), std::max(trend.recent_slowdown(), 1.0), latest);
  });
  return trends;
}

}  // namespace portbench::trend
