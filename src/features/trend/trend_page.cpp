#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "portbench/base/statistics.hpp"
#include "portbench/render/charts.hpp"
#include "portbench/trend/trend_report.hpp"

namespace portbench::trend {
namespace {

/// A chart is about this many pixels wide. Each column keeps its lowest and its highest run.
constexpr std::size_t history_columns = 170;

struct ShownUnit {
  const char* name;
  double factor;
};

ShownUnit shown_unit_of(const Series& series) {
  if (!series.is_seconds)
    return {series.higher_is_better ? "higher is better" : "lower is better", 1};
  constexpr std::array<ShownUnit, 4> units{{{"s", 1}, {"ms", 1e3}, {"us", 1e6}, {"ns", 1e9}}};
  return *std::find_if(units.begin(), units.end() - 1, [&](const ShownUnit& unit) {
    return series.points.back().value * unit.factor >= 1;
  });
}

/// The end of a file's name tells it from the others, and the start of a commit's id.
std::string commit_label(const std::string& commit) {
  if (commit.find_first_not_of("0123456789abcdef") == std::string::npos) return commit.substr(0, 7);
  const std::string name = std::filesystem::path(commit).filename();
  return render::text_width(name) <= 12 ? name : "";
}

render::Html history_chart(const Trend& trend) {
  const std::vector<Point>& points = trend.series.points;
  const ShownUnit unit = shown_unit_of(trend.series);
  render::LineChart chart{.title = trend.series.id,
                          .x_title = "Runs, oldest first",
                          .y_title = unit.name,
                          .lines = {{.name = "runs", .is_faint = true}, {.name = "level"}},
                          .y_kind = render::Scale::Kind::linear,
                          .has_markers = points.size() == 1};
  const auto add = [&](render::Line& line, double place, double value) {
    const double shown = value * unit.factor;
    line.points.emplace_back(place + 1, render::Value{shown, shown, shown});
  };
  const std::size_t columns = std::min(history_columns, points.size());
  for (std::size_t column = 0; column < columns; ++column) {
    const auto [lowest, highest] = std::ranges::minmax_element(
        points.data() + column * points.size() / columns,
        points.data() + (column + 1) * points.size() / columns, {}, &Point::value);
    for (const Point* point : std::set{lowest, highest})
      add(chart.lines[0], static_cast<double>(point - points.data()), point->value);
  }
  std::size_t begin = 0;
  for (std::size_t k = 0; k <= trend.changes.size(); ++k) {
    const std::size_t end = k < trend.changes.size() ? trend.changes[k].index : points.size();
    std::vector<double> values;
    for (std::size_t run = begin; run < end; ++run) values.push_back(points[run].value);
    const double level = base::median(values);
    add(chart.lines[1], static_cast<double>(begin), level);
    add(chart.lines[1], static_cast<double>(std::min(end, points.size() - 1)), level);
    if (end < points.size())
      chart.marks.push_back({static_cast<double>(end + 1), commit_label(points[end].commit)});
    begin = end;
  }
  for (std::size_t run = 1; run <= points.size() && points.size() < 5; ++run)
    chart.x_ticks.push_back({static_cast<double>(run), std::to_string(run)});

  std::vector<std::string> changes;
  if (trend.has_failed()) changes.emplace_back("failed in its latest run");
  for (auto change = trend.changes.rbegin(); change != trend.changes.rend(); ++change)
    changes.push_back(
        fmt::format("{}, {} runs ago", change_text(trend, *change), trend.age_of(*change)));
  return render::element("div", render::draw(chart) + render::list(changes, 8),
                         R"(class="series")");
}

}  // namespace

std::string history_page(const std::vector<Trend>& trends, double threshold) {
  std::vector<std::string> alarms;
  std::array<render::Html, 3> charts;  // lately worse, changed at some time, steady
  for (const Trend& trend : trends) {
    const bool is_worse = trend.has_failed() || trend.recent_slowdown() > 1 + threshold;
    if (trend.has_failed()) {
      alarms.push_back(trend.series.id + " failed in its latest run");
    } else if (is_worse) {
      const auto worse = std::find_if(trend.changes.rbegin(), trend.changes.rend(),
                                      [&](const auto& change) { return trend.is_worse(change); });
      alarms.push_back(
          trend.series.id + " is " +
          change_text(trend, worse == trend.changes.rend() ? trend.changes.back() : *worse));
    }
    charts[is_worse ? 0 : (trend.changes.empty() ? 2 : 1)] += history_chart(trend);
  }
  const std::string title =
      alarms.empty()
          ? fmt::format("No recent slowdown was found in {} series", trends.size())
          : fmt::format("{} of {} series got worse lately", alarms.size(), trends.size());
  const auto all = [](const render::Html& some) {
    return some.empty() ? some : render::element("div", some, R"(class="gallery")");
  };
  const render::Html method = render::element(
      "p",
      render::text(fmt::format("A change is a step of over {:g}% that lasts for at least two runs. "
                               "A dashed line marks the first commit at the new level.",
                               100 * threshold)),
      R"(class="note")");
  return render::document_with(
      "portbench history",
      render::element("header",
                      render::element("p", render::text("portbench history"), R"(class="kicker")") +
                          render::element("h1", render::text(title)) +
                          (alarms.empty() ? render::Html{}
                                          : render::element("div", render::list(alarms, 10),
                                                            R"(class="status bad")")) +
                          method) +
          render::section(
              "Recently worse",
              "These failed in their latest run, or got slower within their last 30 runs. The "
              "worst comes first.",
              all(charts[0])) +
          render::section("Other changes", "These changed earlier, got faster, or have recovered.",
                          all(charts[1])) +
          render::section("Steady", "No change was found in these.", all(charts[2])));
}

}  // namespace portbench::trend
