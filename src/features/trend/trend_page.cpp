#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "portbench/base/statistics.hpp"
#include "portbench/render/charts.hpp"
#include "portbench/trend/trend.hpp"

namespace portbench::trend {
namespace {

/// A chart is about this many pixels wide. Each column keeps its lowest and its highest run.
constexpr std::size_t history_columns = 170;

/// The end of a file's name tells it from the others, and the start of a commit's id.
std::string commit_label(const std::string& commit) {
  if (commit.find_first_not_of("0123456789abcdef") == std::string::npos) return commit.substr(0, 7);
  const std::string name = std::filesystem::path(commit).filename();
  return render::text_width(name) <= 12 ? name : "";
}

std::string title_of(const Trend& trend) {
  return trend.series.title + (trend.place().empty() ? "" : ", ") + trend.place();
}

render::Chart history_chart(const Trend& trend) {
  const std::vector<Point>& points = trend.series.points;
  const base::Unit unit = trend.unit_for(points.back().value);
  constexpr std::array directions{"no known direction", "lower is better", "higher is better"};
  const std::string name = trend.series.is_paired ? "Time over the first base's" : unit.name;
  render::LineChart chart{.title = title_of(trend),
                          .x_title = "Runs, in the order of their commits",
                          .y_title = name + (name.empty() ? "" : ", ") +
                                     directions[static_cast<std::size_t>(trend.series.unit.better)],
                          .lines = {{.name = "runs", .is_faint = true}, {.name = "level"}},
                          .y_kind = render::Scale::Kind::linear,
                          .has_markers = points.size() == 1};
  const auto add = [&](render::Line& line, std::size_t place, double value) {
    line.points.emplace_back(place + 1,
                             render::Value{unit.of(value), unit.of(value), unit.of(value)});
  };
  const std::size_t columns = std::min(history_columns, points.size());
  for (std::size_t column = 0; column < columns; ++column) {
    const auto [lowest, highest] = std::ranges::minmax_element(
        points.data() + column * points.size() / columns,
        points.data() + (column + 1) * points.size() / columns, {}, &Point::value);
    for (const Point* point : std::set{lowest, highest})
      add(chart.lines[0], point - points.data(), point->value);
  }
  for (std::size_t k = 0, begin = 0; k <= trend.changes.size(); ++k) {
    const std::size_t end = k < trend.changes.size() ? trend.changes[k].index : points.size();
    std::vector<double> values;
    for (std::size_t run = begin; run < end; ++run) values.push_back(points[run].value);
    for (const std::size_t place : {begin, std::min(end, points.size() - 1)})
      add(chart.lines[1], place, base::median(values));
    if (end < points.size())
      chart.marks.push_back(
          {static_cast<double>(end + 1), commit_label(points[end].when->label())});
    begin = end;
  }
  for (const std::size_t run : std::set{std::size_t{0}, points.size() / 2, points.size() - 1}) {
    const std::string date = points[run].when->date();
    chart.x_ticks.push_back(
        {static_cast<double>(run + 1), date.empty() ? std::to_string(run + 1) : date});
  }
  render::Chart drawn = render::draw(chart);
  if (!trend.entry.text.empty()) drawn.notes.push_back(trend.entry.text);
  for (auto change = trend.changes.rbegin(); change != trend.changes.rend(); ++change) {
    if (trend.text_of(*change) != trend.entry.text) drawn.notes.push_back(trend.text_of(*change));
  }
  drawn.notes = base::at_most(8, drawn.notes);
  if (!trend.series.hardware.empty()) drawn.notes.push_back("measured on " + trend.series.hardware);
  return drawn;
}

}  // namespace

render::Document trend_page(const Trends& trends) {
  constexpr std::size_t most_charts = 1000;
  std::vector<std::string> alarms;
  std::array<std::vector<render::Chart>, 3> charts;  // lately worse, changed at some time, steady
  for (const Trend& trend : trends.all) {
    const bool is_worse = trend.entry.state <= judge::State::doubtful;
    if (is_worse) alarms.push_back(title_of(trend) + ": " + trend.entry.text);
    std::vector<render::Chart>& own = charts[is_worse ? 0 : (trend.changes.empty() ? 2 : 1)];
    if (!trend.series.points.empty())
      own.push_back(own.size() < most_charts ? history_chart(trend) : render::Chart{});
  }
  return {.introduction = "A dashed line marks the first commit at a new level.",
          .parts = {{.points = base::at_most(20, alarms), .tone = render::Tone::bad},
                    render::section(
                        "Findings",
                        "These failed, are missing, or may have got slower. The worst comes first.",
                        charts[0], {}, most_charts),
                    render::section("Other changes",
                                    "These changed earlier, got faster, or have recovered.",
                                    charts[1], {}, most_charts),
                    render::section("Steady", "No change was found in these.", charts[2], {},
                                    most_charts)},
          .points = base::at_most(50, trends.notes)};
}

}  // namespace portbench::trend
