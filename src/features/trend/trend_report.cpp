#include <fmt/format.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "portbench/base/statistics.hpp"
#include "portbench/results/lists.hpp"
#include "portbench/trend/trend.hpp"

namespace portbench::trend {
namespace {

/// Each block is the median of its values. A series that moves by less than `least_range` of its
/// lowest value does not fill the height.
std::string sparkline(const std::vector<double>& values, double least_range) {
  constexpr std::array blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const auto cells = static_cast<std::ptrdiff_t>(std::min<std::size_t>(32, values.size()));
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

}  // namespace

render::Document trend_table(const Trends& trends) {
  constexpr std::size_t most_rows = 200;
  render::Document document{.facts = {{"Command", "portbench trend"}},
                            .columns = {{"history"}, {"runs", true}, {"latest", true}, {"series"}}};
  const auto add_line = [&](const std::string& text, render::Tone tone) {
    document.rows.push_back({{{}, {}, {}, {text, tone}}});
  };
  std::size_t left_out = 0;
  for (const Trend& trend : trends.all) {
    if (document.rows.size() >= most_rows && trend.changes.empty() &&
        trend.entry.state >= judge::State::noisy) {
      ++left_out;
      continue;
    }
    const std::vector<double> values = results::mapped(trend.series.points, &Point::value);
    document.rows.push_back(
        {{{values.empty() ? "" : sparkline(values, 2 * trends.threshold)},
          {std::to_string(values.size())},
          {values.empty() ? "" : base::quantity_text(values.back(), trend.unit_for(values.back()))},
          {trend.series.id + (trend.place().empty() ? "" : " on ") + trend.place()}}});
    for (const ChangePoint& change : trend.changes) {
      const std::string text = trend.text_of(change);
      if (text != trend.entry.text)
        add_line(text, text.starts_with("faster") ? render::Tone::good : render::Tone::plain);
    }
    if (!trend.entry.text.empty()) add_line(trend.entry.text, trend.entry.tone());
  }
  if (left_out > 0)
    document.notes.push_back(
        {fmt::format("{} more series without a change are left out.", left_out)});
  for (const std::string& note : base::at_most(50, trends.notes)) document.notes.push_back({note});
  return document;
}

base::Json trend_json(const Trends& trends) {
  using base::or_null;
  base::Json json{
      {"changes", base::Json::array()}, {"series", base::Json::array()}, {"notes", trends.notes}};
  for (const Trend& trend : trends.all) {
    const Series& series = trend.series;
    const auto json_of = [&](const ChangePoint& change) -> base::Json {
      const Occasion& when = *series.points[change.index].when;
      return {{"id", trend.name},
              {"commit", when.label()},
              {"ratio", change.after / change.before},
              {"verdict", trend.word_for(change)},
              {"before", series.unit.of(change.before)},
              {"after", series.unit.of(change.after)},
              {"previous_commit", series.points[change.index - 1].when->label()},
              {"runs_since", series.points.size() - change.index},
              {"date", or_null(when.date())},
              {"host", or_null(when.host)},
              {"device", or_null(series.device)}};
    };
    for (const ChangePoint& change : trend.changes) json["changes"].push_back(json_of(change));
    json["series"].push_back(
        {{"id", trend.name},
         {"host", or_null(series.host)},
         {"variant", or_null(series.variant)},
         {"device", or_null(series.device)},
         {"unit", series.unit.name},
         {"runs", series.points.size()},
         {"verdict", trend.entry.label()},
         {"reason", or_null(trend.entry.text)},
         {"slowdown", trend.slowdown ? json_of(*trend.slowdown) : base::Json()}});
  }
  return json;
}

}  // namespace portbench::trend
