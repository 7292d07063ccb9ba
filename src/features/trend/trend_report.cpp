#include "portbench/trend/trend_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "portbench/base/statistics.hpp"
#include "portbench/base/text.hpp"
#include "portbench/results/codec.hpp"

namespace portbench::trend {
namespace {

constexpr std::size_t sparkline_width = 32;

const char* verdict_of(const Trend& trend, const ChangePoint& change) {
  return trend.is_worse(change) ? "slower" : "faster";
}

std::string value_text(const Trend& trend, double value) {
  if (trend.series.is_count && value == zero_count) return "0";
  return trend.series.is_seconds ? base::format_seconds(value) : fmt::format("{:.5g}", value);
}

}  // namespace

std::string change_text(const Trend& trend, const ChangePoint& change) {
  const std::string before = value_text(trend, change.before);
  const std::string after = value_text(trend, change.after);
  const std::string share = fmt::format(" ({:+.1f}%)", 100 * (change.after / change.before - 1));
  return fmt::format("{} at {}: {} to {}{}", verdict_of(trend, change),
                     trend.series.points[change.index].commit, before, after,
                     before == "0" || after == "0" ? "" : share);
}

std::string sparkline(const std::vector<double>& values, std::size_t width, double least_range) {
  constexpr std::array blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const auto cells = static_cast<std::ptrdiff_t>(std::min(width, values.size()));
  std::vector<double> heights(cells);
  for (std::ptrdiff_t cell = 0; cell < cells; ++cell) {
    heights[cell] = base::median({values.begin() + cell * std::ssize(values) / cells,
                                  values.begin() + (cell + 1) * std::ssize(values) / cells});
  }
  const auto [lowest, highest] = std::ranges::minmax(heights);
  const double range = std::max(highest - lowest, least_range * lowest);
  std::string line;
  for (const double height : heights)
    line += blocks[height > lowest ? std::lround((height - lowest) / range * 7) : 0];
  return line;
}

render::Document trend_table(const std::vector<Trend>& trends, double threshold) {
  render::Document document{.columns = {{"history"}, {"runs", true}, {"latest", true}, {"series"}}};
  std::size_t changes = 0;
  for (const Trend& trend : trends) {
    const std::vector<Point>& points = trend.series.points;
    std::vector<double> values(points.size());
    std::ranges::transform(points, values.begin(), &Point::value);
    document.rows.push_back({{{sparkline(values, sparkline_width, 2 * threshold)},
                              {std::to_string(points.size())},
                              {value_text(trend, values.back())},
                              {trend.series.id}}});
    for (const ChangePoint& change : trend.changes) {
      document.rows.push_back(
          {{{},
            {},
            {},
            {change_text(trend, change),
             trend.is_worse(change) ? render::Tone::bad : render::Tone::good}}});
      ++changes;
    }
  }
  document.notes.push_back(
      {fmt::format("{} change{} of over {:g}% in {} series. A change needs two runs on each side.",
                   changes, changes == 1 ? "" : "s", 100 * threshold, trends.size())});
  return document;
}

std::string trend_json(const std::vector<Trend>& trends) {
  base::Json changes = base::Json::array();
  for (const Trend& trend : trends) {
    for (const ChangePoint& change : trend.changes) {
      changes.push_back({{"id", trend.series.id},
                         {"commit", trend.series.points[change.index].commit},
                         {"ratio", change.after / change.before},
                         {"verdict", verdict_of(trend, change)},
                         {"before", change.before},
                         {"after", change.after},
                         {"previous_commit", trend.series.points[change.index - 1].commit},
                         {"runs_since", trend.age_of(change)}});
    }
  }
  return base::to_text({{"changes", changes}}, 2) + "\n";
}

}  // namespace portbench::trend
