#include <tuple>

#include "portbench/machine/peaks.hpp"
#include "portbench/offers/sections.hpp"

namespace portbench::offers {
namespace {

using bench::Probe;

struct Roof {
  double rate;
  bool is_measured;  ///< otherwise the hardware's attributes promise it
};

/// A platform's kernels that declare flops, under the limits of its memory and its arithmetic.
struct Roofline {
  struct Point {
    const Figure* figure;
    double flops_per_byte;
    double flops_per_second;
    /// Its rate over the roof at its intensity. Nothing if that roof is unknown, or does not bind
    /// it.
    std::optional<double> share;
  };

  std::optional<Roof> memory;
  std::map<std::string, Roof> arithmetic;  ///< of the vector units, by type
  /// For each kernel and type, its plainest case; and each case of a probe of the arithmetic.
  std::vector<Point> points;
};

bool streams_memory(const Figure& figure) {
  const CaseResult& result = figure.result();
  return result.bytes > 0 && !figure.example->fits_in_cache() &&
         !result.has_warning("near_cache") && !result.is_host_only() &&
         result.about.probe != Probe::link && result.about.role != bench::ImplRole::floor;
}

/// Only the kernels that are built to find a limit set a roof. Any other would then seem to reach
/// it.
void add_roofs(const Platform& platform, Roofline& roofline) {
  const auto raise = [](Roof& roof, double rate) { roof = {std::max(roof.rate, rate), true}; };
  for (const auto& [description, figure] : platform.figures) {
    const bench::Description& about = figure.about();
    const bool finds_bandwidth = about.probe || about.headline;
    if (finds_bandwidth && figure.unit == Merit::bytes_per_second && streams_memory(figure))
      raise(roofline.memory ? *roofline.memory : roofline.memory.emplace(), figure.rate);
    if (about.probe == Probe::arithmetic && about.flops.value_or(0) / 64 >= figure.result().bytes)
      raise(roofline.arithmetic[figure.spec().type], figure.rate);
  }
  const Reading& reading = *platform.figures.begin()->second.example;
  const machine::Gpu* const gpu = reading.gpu();
  const std::optional<double> peak =
      gpu != nullptr ? gpu->peak_bytes_per_second : reading.node->cpu.peak_bytes_per_second;
  if (!roofline.memory && peak && (gpu != nullptr || !reading.spec().device))
    roofline.memory = {*peak, false};
  for (const char* type : {"f32", "f64"}) {
    if (const auto flops = gpu != nullptr ? machine::peak_flops(*gpu, type) : std::nullopt)
      roofline.arithmetic.emplace(type, Roof{*flops, false});
  }
}

Roofline::Point point_of(const Figure& figure, const Roofline& roofline) {
  const CaseResult& result = figure.result();
  const double flops = result.work(Merit::flops_per_second);
  Roofline::Point point{&figure, flops / result.work(Merit::bytes_per_second),
                        figure.rate * flops / work_of(result)};
  const auto arithmetic = roofline.arithmetic.find(result.spec.type);
  if (!roofline.memory || arithmetic == roofline.arithmetic.end()) return point;
  const double by_memory = roofline.memory->rate * point.flops_per_byte;
  const bool is_in_cache = by_memory < arithmetic->second.rate && figure.example->fits_in_cache();
  // Tensor cores have a roof of their own.
  const bool may_use_tensor_cores = result.about.probe == Probe::matrix && result.spec.device;
  if (!is_in_cache && !may_use_tensor_cores)
    point.share = point.flops_per_second / std::min(by_memory, arithmetic->second.rate);
  return point;
}

/// A roof is the best that was measured, or else what the attributes promise.
Roofline roofline_of(const Platform& platform) {
  Roofline roofline;
  add_roofs(platform, roofline);
  const auto plainness = [](const Figure* figure) {
    return std::tuple(figure->about().is_default_impl, !figure->example->fits_in_cache(),
                      -std::ranges::count(describe(figure->result()), ','),
                      figure->spec().elements());
  };
  std::map<std::tuple<std::string, std::string, std::map<std::string, std::string>>, const Figure*>
      chosen;
  for (const auto& [description, figure] : platform.figures) {
    const CaseResult& result = figure.result();
    if (!(result.about.flops > 0 && result.bytes > 0) || result.is_host_only()) continue;
    const bench::Case& spec = result.spec;
    const Figure*& known = chosen[{spec.kernel.empty() ? description : spec.kernel, spec.type,
                                   result.about.probe ? spec.params : decltype(spec.params){}}];
    if (known == nullptr || plainness(&figure) > plainness(known)) known = &figure;
  }
  for (const auto& entry : chosen) roofline.points.push_back(point_of(*entry.second, roofline));
  std::ranges::stable_sort(roofline.points, {}, &Roofline::Point::flops_per_byte);
  return roofline;
}

std::pair<double, Value> at_intensity(double flops_per_byte, double flops_per_second) {
  return {flops_per_byte, exactly(shown(flops_per_second, Merit::flops_per_second))};
}

std::string roof_text(const Roof& roof, Merit merit) {
  return base::quantity_text(roof.rate, unit_of(merit)) + (roof.is_measured ? "" : " (nominal)");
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
    lines.push_back({"memory, " + roof_text(*roofline.memory, Merit::bytes_per_second),
                     grey,
                     {at_intensity(left, slope * left), at_intensity(end, slope * end)}});
  }
  for (const auto& [type, roof] : roofline.arithmetic) {
    // Styles 7 apart have one colour and other dashes.
    lines.push_back({type + ", " + roof_text(roof, Merit::flops_per_second),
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
    const CaseResult& result = point.figure->result();
    const bool is_sweep = result.about.probe == bench::Probe::arithmetic;
    const std::string name =
        marked(describe(result, is_sweep ? results::params_axis : results::no_axis), *point.figure);
    auto line = std::ranges::find(chart.lines, name, &Line::name);
    if (line == chart.lines.end())
      line = chart.lines.insert(
          line, {.name = name, .style = chart.lines.size() - roofs, .is_dots = true});
    line->points.push_back(at_intensity(point.flops_per_byte, point.flops_per_second));
  }
  return render::draw(chart);
}

Document roofline_table(const Platform& platform, const Roofline& roofline) {
  const Rows rows = mapped(roofline.points, [](const Roofline::Point& point) {
    return std::vector<Cell>{{marked(describe(point.figure->result()), *point.figure)},
                             {number_text(point.flops_per_byte)},
                             {number_text(shown(point.flops_per_second, Merit::flops_per_second))},
                             {point.share ? fmt::format("{:.0f}%", 100 * *point.share) : ""}};
  });
  Document table = render::table({"Case", "Flops a byte", "GFLOP/s", "Of its roof"}, rows);
  table.heading = "The figures of " + platform.name;
  table.tone = Tone::faint;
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
  std::string introduction =
      "Each point is a kernel that declares its flops. The memory limits those under the "
      "slope, and the vector units those under a flat roof. A kernel lies above the roofs "
      "if its data fit in a cache or it uses tensor cores.";
  if (lacks_roof)
    introduction +=
        " Some roofs were not measured; add the result of 'portbench run machine', with the same "
        "label.";
  return section("Roofline", introduction, charts, tables);
}

}  // namespace portbench::offers
