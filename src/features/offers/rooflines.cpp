#include <fmt/format.h>

#include <algorithm>

#include "portbench/offers/roofline.hpp"
#include "portbench/offers/sections.hpp"

namespace portbench::offers {
namespace {

std::pair<double, render::Value> at_intensity(double flops_per_byte, double flops_per_second) {
  const double shown_rate = flops_per_second / 1e9;
  return {flops_per_byte, {shown_rate, shown_rate, shown_rate}};
}

std::string roof_text(const Roof& roof, const char* unit) {
  return fmt::format("{} {}{}", render::number_text(roof.rate / 1e9), unit,
                     roof.is_measured ? "" : " (nominal)");
}

std::vector<render::Line> roof_lines(const Roofline& roofline) {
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
  std::vector<render::Line> lines;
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
  for (render::Line& line : lines) line.is_roof = true;
  return lines;
}

render::Html roofline_chart(const Platform& platform, const Roofline& roofline) {
  render::LineChart chart{platform.name, "Flops for each byte moved", "GFLOP/s",
                          render::Scale::Kind::logarithmic, roof_lines(roofline)};
  chart.y_kind = render::Scale::Kind::logarithmic;
  const std::size_t roofs = chart.lines.size();
  for (const Roofline::Point& point : roofline.points) {
    const results::CaseResult& result = point.figure->result();
    const bool is_sweep = result.about.probe == bench::Probe::arithmetic;
    const std::string name =
        marked(results::describe(result, is_sweep ? results::params_axis : results::no_axis),
               *point.figure);
    auto line = std::ranges::find(chart.lines, name, &render::Line::name);
    if (line == chart.lines.end())
      line = chart.lines.insert(
          line, {.name = name, .style = chart.lines.size() - roofs, .is_dots = true});
    line->points.push_back(at_intensity(point.flops_per_byte, point.flops_per_second));
  }
  return render::draw(chart);
}

render::Html roofline_table(const Platform& platform, const Roofline& roofline) {
  std::vector<std::vector<render::Html>> rows;
  rows.reserve(roofline.points.size());
  for (const Roofline::Point& point : roofline.points) {
    rows.push_back({render::text(marked(results::describe(point.figure->result()), *point.figure)),
                    render::text(render::number_text(point.flops_per_byte)),
                    render::text(render::number_text(point.flops_per_second / 1e9)),
                    render::text(point.share ? fmt::format("{:.0f}%", 100 * *point.share) : "")});
  }
  return render::element(
      "details", render::element("summary", render::text("The figures of " + platform.name)) +
                     render::table({"Case", "Flops a byte", "GFLOP/s", "Of its roof"}, rows));
}

}  // namespace

render::Html rooflines(const Subject& subject) {
  std::vector<render::Html> charts;
  bool lacks_roof = false;
  for (const Platform& platform : subject.platforms) {
    const Roofline roofline = roofline_of(platform);
    if (roofline.points.empty()) continue;
    lacks_roof = lacks_roof || !roofline.memory || roofline.arithmetic.empty();
    charts.push_back(render::element(
        "div", roofline_chart(platform, roofline) + roofline_table(platform, roofline)));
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
      render::gallery(charts));
}

}  // namespace portbench::offers
