#include <fmt/format.h>

#include <algorithm>

#include "portbench/offers/roofline.hpp"
#include "portbench/offers/sections.hpp"

namespace portbench::offers {
namespace {

std::pair<double, Value> at_intensity(double flops_per_byte, double flops_per_second) {
  const double shown_rate = shown(flops_per_second, bench::Merit::flops_per_second);
  return {flops_per_byte, {shown_rate, shown_rate, shown_rate}};
}

std::string roof_text(const Roof& roof, const char* unit) {
  return base::quantity_text(roof.rate, base::unit_named(unit)) +
         (roof.is_measured ? "" : " (nominal)");
}

std::vector<Line> roof_lines(const Roofline& roofline) {
  constexpr std::size_t grey = 6;
  double left = roofline.points.front().flops_per_byte / 2;
  double right = roofline.points.back().flops_per_byte * 2;
  const double slope = roofline.memory ? roofline.memory->rate : 0;
  double top = 0;
  for (const auto& [type, roof] : roofline.arithmetic) {
    top = std::max(top, roof.rate);
    if (slope > 0) left = std::min(left, roof.rate / slope / 2);
    if (slope > 0) right = std::max(right, roof.rate / slope * 2);
  }
  std::vector<Line> lines;
  if (roofline.memory) {
    const double end = top > 0 ? top / slope : right;
    lines.push_back({"memory, " + roof_text(*roofline.memory, "GB/s"),
                     grey,
                     {at_intensity(left, slope * left), at_intensity(end, slope * end)}});
  }
  for (const auto& [type, roof] : roofline.arithmetic) {
    // Styles 7 apart have one colour and other dashes.
    lines.push_back({type + ", " + roof_text(roof, "GFLOP/s"),
                     grey + 7 * lines.size(),
                     {at_intensity(slope > 0 ? roof.rate / slope : left, roof.rate),
                      at_intensity(right, roof.rate)}});
  }
  for (Line& line : lines) line.is_roof = true;
  return lines;
}

Chart roofline_chart(const Platform& platform, const Roofline& roofline) {
  LineChart chart{platform.name, "Flops for each byte moved", "GFLOP/s", Scale::Kind::logarithmic,
                  roof_lines(roofline)};
  chart.y_kind = Scale::Kind::logarithmic;
  const std::size_t roofs = chart.lines.size();
  for (const Roofline::Point& point : roofline.points) {
    const results::CaseResult& result = point.figure->result();
    const bool is_sweep = result.about.probe == bench::Probe::arithmetic;
    const std::string name =
        marked(results::describe(result, is_sweep ? results::params_axis : results::no_axis),
               *point.figure);
    auto line = std::ranges::find(chart.lines, name, &Line::name);
    if (line == chart.lines.end())
      line = chart.lines.insert(
          line, {.name = name, .style = chart.lines.size() - roofs, .is_dots = true});
    line->points.push_back(at_intensity(point.flops_per_byte, point.flops_per_second));
  }
  return render::draw(chart);
}

Document roofline_table(const Platform& platform, const Roofline& roofline) {
  Rows rows;
  rows.reserve(roofline.points.size());
  for (const Roofline::Point& point : roofline.points) {
    rows.push_back(
        {{marked(results::describe(point.figure->result()), *point.figure)},
         {base::number_text(point.flops_per_byte)},
         {base::number_text(shown(point.flops_per_second, bench::Merit::flops_per_second))},
         {point.share ? fmt::format("{:.0f}%", 100 * *point.share) : ""}});
  }
  Document table = render::table({"Case", "Flops a byte", "GFLOP/s", "Of its roof"}, rows);
  table.heading = "The figures of " + platform.name;
  table.tone = render::Tone::faint;
  return table;
}

}  // namespace

Document rooflines(const Subject& subject) {
  std::vector<Chart> charts;
  std::vector<Document> tables;
  bool lacks_roof = false;
  for (const Platform& platform : subject.platforms) {
    const Roofline roofline = roofline_of(platform);
    if (roofline.points.empty()) continue;
    lacks_roof = lacks_roof || !roofline.memory || roofline.arithmetic.empty();
    charts.push_back(roofline_chart(platform, roofline));
    tables.push_back(roofline_table(platform, roofline));
  }
  return render::section(
      "Roofline",
      std::string(
          "Each point is a kernel that declares its flops. The memory limits those under the "
          "slope, and the vector units those under a flat roof. A kernel lies above the roofs "
          "if its data fit in a cache or it uses tensor cores.") +
          (lacks_roof ? " Some roofs were not measured; add the result of 'portbench run machine', "
                        "with the same label."
                      : ""),
      charts, tables);
}

}  // namespace portbench::offers
