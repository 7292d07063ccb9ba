#include "portbench/render/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "portbench/base/units.hpp"

namespace portbench::render {
namespace {

constexpr double most_intervals = 5;

double round_step(double range) {
  const double decade = std::pow(10, std::floor(std::log10(range / most_intervals)));
  for (const double factor : {1.0, 2.0, 2.5, 5.0}) {
    if (range / (factor * decade) <= most_intervals) return factor * decade;
  }
  return 10 * decade;
}

/// Seven digits would not fit beside an axis.
std::string power_of_ten_text(double value) {
  return value >= 1e6 && value < 1e9 ? fmt::format("{:g}M", value / 1e6)
                                     : fmt::format("{:g}", value);
}

/// Narrow enough that its text can still be read on a phone.
constexpr double width = 420;
constexpr std::size_t most_bars = 24;

/// Okabe and Ito's, without the yellow.
const char* colour(std::size_t style) {
  constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                               "#e69f00", "#56b4e9", "#444444"};
  return colours[style % colours.size()];
}

Html marker(double x, double y, std::size_t style) {
  constexpr std::array shapes{"m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0", "m-3-3h6v6h-6z",
                              "m0-4l4 7h-8z", "m0-4l4 4-4 4-4-4z"};
  return {fmt::format(R"(<path d="M{:.1f} {:.1f}{}" fill="{}"/>)", x, y,
                      shapes[style % shapes.size()], colour(style))};
}

Html segment(double x1, double y1, double x2, double y2, const char* kind) {
  return {
      fmt::format(R"(<path class="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)", kind, x1, y1, x2, y2)};
}

/// About how wide a label is in DejaVu Sans, the widest of the usual system fonts.
double drawn_width(std::string_view label) {
  double total = 7.6 * static_cast<double>(text_width(label));
  for (const char letter : label) {
    if (std::string_view("fijlrt .,:;/()-\"'").find(letter) != std::string_view::npos) {
      total -= 3.2;
    } else if (std::string_view("mwMW@%&<>=+#^~").find(letter) != std::string_view::npos) {
      total += 4;
    } else if (letter >= 'A' && letter <= 'Z') {
      total += 1.8;
    }
  }
  return total;
}

Html label(double x, double y, std::string_view unsafe, const char* kind, double room = width) {
  constexpr double ellipsis = 12;
  const std::string whole = printable(unsafe);
  std::string shown = whole.substr(0, 200);
  if (drawn_width(shown) > room) {
    while (drawn_width(shown) > room - ellipsis) shown.pop_back();
  }
  const Html content =
      shown == whole ? text(shown) : text(shown + "…") + element("title", text(unsafe));
  return element("text", content, fmt::format(R"(x="{:.1f}" y="{:.1f}" class="{}")", x, y, kind));
}

Chart figure(const std::string& title, double height, const Html& drawing,
             const Html& legend = {}) {
  const Html picture = element("svg", element("title", text(title)) + drawing,
                               fmt::format(R"(viewBox="0 0 {} {}" role="img")", width, height));
  return {element("figure", element("figcaption", text(title)) + picture + legend) + Html{"\n"}};
}

std::string stroke(const Line& line) {
  if (line.is_faint) return R"(class="runs")";
  constexpr std::array dashes{"none", "7 3", "2 3"};
  return fmt::format(R"(class="line" stroke="{}" stroke-dasharray="{}")", colour(line.style),
                     dashes[line.style % dashes.size()]);
}

Html legend_of(const LineChart& chart) {
  Html entries;
  for (const Line& line : chart.lines) {
    const Html sample =
        Html{line.is_dots ? "" : fmt::format(R"(<path d="M0 6h30" {}/>)", stroke(line))} +
        (chart.has_markers && !line.is_roof ? marker(15, 6, line.style) : Html{});
    entries += element("li", element("svg", sample, R"(viewBox="0 0 30 12" aria-hidden="true")") +
                                 text(line.name));
  }
  return element("ul", entries, R"(class="legend")");
}

Chart draw_bars(const BarChart& chart) {
  double lowest = HUGE_VAL;
  double highest = 0;
  for (const auto& group : chart.groups) {
    for (const Bar& bar : group.second) {
      lowest = std::min(lowest, bar.value.middle);
      highest = std::max({highest, bar.value.middle, bar.value.high});
    }
  }
  const bool as_dots = lowest > 0 && highest > 100 * lowest;
  const Scale scale(as_dots ? Scale::Kind::logarithmic : Scale::Kind::from_zero, lowest, highest);
  constexpr double left = 118;
  constexpr double right = width - 52;
  constexpr double pitch = 18;
  const auto x = [&](double value) { return left + scale.share(value) * (right - left); };
  Html drawing;
  Html grid;
  double y = 2;
  for (const auto& [heading, bars] : chart.groups) {
    if (!heading.empty())
      drawing += label(0, (y += pitch + 2) - 5, heading, "heading", 0.88 * width);
    for (const Scale::Tick& tick : scale.ticks())
      grid += segment(x(tick.value), y, x(tick.value), y + pitch * static_cast<double>(bars.size()),
                      "grid");
    for (const Bar& bar : bars) {
      const double middle = (y += pitch) - pitch / 2;
      drawing += label(left - 6, middle + 4, bar.name, "end", left - 6);
      drawing += as_dots ? marker(x(bar.value.middle), middle, bar.style)
                         : Html{fmt::format(
                               R"(<rect x="{}" y="{:.1f}" width="{:.1f}" height="12" fill="{}"/>)",
                               left, middle - 6, x(bar.value.middle) - left, colour(bar.style))};
      drawing += segment(x(bar.value.low), middle, x(bar.value.high), middle, "error");
      drawing += label(x(std::max(bar.value.high, bar.value.middle)) + 7, middle + 4,
                       base::number_text(bar.value.middle), "start");
    }
  }
  for (const Scale::Tick& tick : scale.ticks())
    drawing += label(x(tick.value), y + 15, tick.label, "tick middle");
  drawing +=
      label((left + right) / 2, y + 31, chart.unit + (as_dots ? ", logarithmic" : ""), "middle");
  return figure(chart.title, y + 37, grid + drawing);
}

}  // namespace

Scale::Scale(Kind kind, double lowest, double highest)
    : is_logarithmic_(kind == Kind::logarithmic || kind == Kind::bytes),
      lowest_(kind == Kind::from_zero ? 0 : std::clamp(lowest, 1e-30, 1e30)),
      highest_(std::clamp(highest, std::max(lowest_ * 1.001, 1e-29), 1e31)) {
  if (!is_logarithmic_) {
    const double step = round_step(highest_ - lowest_);
    const auto first = static_cast<int>(std::floor(lowest_ / step));
    const auto last = static_cast<int>(std::ceil(highest_ / step - 1e-9));
    for (int k = first; k <= last; ++k)
      ticks_.push_back({k * step, fmt::format("{:.6g}", k * step)});
    lowest_ = first * step;
    highest_ = last * step;
    return;
  }
  const double base = kind == Kind::bytes ? 2 : 10;
  const auto first = static_cast<int>(std::floor(std::log(lowest_) / std::log(base) + 1e-9));
  const auto last =
      std::max(static_cast<int>(std::ceil(std::log(highest_) / std::log(base) - 1e-9)), first + 1);
  const auto stride = static_cast<int>(std::ceil((last - first) / most_intervals));
  for (int power = first; power <= last; ++power) {
    const double value = std::pow(base, power);
    if (power % stride != 0 || (kind == Kind::bytes && power > 62)) continue;
    ticks_.push_back({value, kind == Kind::bytes ? base::format_bytes(std::llround(value))
                                                 : power_of_ten_text(value)});
  }
  lowest_ = std::pow(base, first);
  highest_ = std::pow(base, last);
}

double Scale::share(double value) const {
  const double within = std::clamp(value, lowest_, highest_);
  return is_logarithmic_ ? std::log(within / lowest_) / std::log(highest_ / lowest_)
                         : (within - lowest_) / (highest_ - lowest_);
}

Chart draw(const LineChart& chart) {
  constexpr double left = 52;
  constexpr double right = width - 24;
  constexpr double top = 24;
  constexpr double bottom = 220;
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Line& line : chart.lines) {
    for (const auto& [at, value] : line.points) {
      xs.push_back(at);
      ys.insert(ys.end(), {value.low, value.high});
    }
  }
  const Scale across(chart.x_kind, std::ranges::min(xs), std::ranges::max(xs));
  const Scale up(chart.y_kind, std::ranges::min(ys), std::ranges::max(ys));
  const auto x = [&](double value) { return left + across.share(value) * (right - left); };
  const auto y = [&](double value) { return bottom - up.share(value) * (bottom - top); };

  Html drawing = label(0, 11, chart.y_title, "start") +
                 label((left + right) / 2, bottom + 34, chart.x_title, "middle");
  for (const Scale::Tick& tick : up.ticks())
    drawing += segment(left, y(tick.value), right, y(tick.value), "grid") +
               label(left - 6, y(tick.value) + 4, tick.label, "tick end");
  for (const Scale::Tick& tick : chart.x_ticks.empty() ? across.ticks() : chart.x_ticks)
    drawing += segment(x(tick.value), bottom, x(tick.value), bottom + 4, "error") +
               label(std::min(x(tick.value), width - drawn_width(tick.label) / 2), bottom + 17,
                     tick.label, "tick middle");
  double labelled_from = width;  // from the right, since a history's latest marks matter most
  for (const Scale::Tick& mark : std::views::reverse(chart.marks)) {
    if (!across.holds(mark.value)) continue;
    drawing += segment(x(mark.value), top, x(mark.value), bottom, "mark");
    const double half = drawn_width(mark.label) / 2;
    const double centre = std::min(x(mark.value), width - half);
    if (centre + half > labelled_from) continue;
    drawing += label(centre, top - 4, mark.label, "tick middle");
    labelled_from = centre - half - 4;
  }
  for (const Line& line : chart.lines) {
    std::string path;
    for (const auto& [at, value] : line.points) {
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x(at), y(value.middle));
      if (chart.has_markers && !line.is_roof)
        drawing += segment(x(at), y(value.low), x(at), y(value.high), "error") +
                   marker(x(at), y(value.middle), line.style);
    }
    if (!line.is_dots) drawing += Html{fmt::format(R"(<path d="{}" {}/>)", path, stroke(line))};
  }
  return figure(chart.title, bottom + 40, drawing, legend_of(chart));
}

std::vector<Chart> draw(const BarChart& chart) {
  std::vector<BarChart> parts;
  std::size_t bars = 0;
  for (const auto& group : chart.groups) {
    bars += group.second.size();
    if (parts.empty() || bars > most_bars) {
      parts.push_back({chart.title + (parts.empty() ? "" : ", continued"), chart.unit});
      bars = group.second.size();
    }
    parts.back().groups.push_back(group);
  }
  std::vector<Chart> figures(parts.size());
  std::ranges::transform(parts, figures.begin(), draw_bars);
  return figures;
}

Chart draw(const HeatMap& map) {
  constexpr double left = 52;
  constexpr double top = 20;
  constexpr double pitch = 30;
  const double cell = (width - left) / static_cast<double>(map.columns.size());
  double largest = 0;
  for (const auto& row : map.rows) largest = std::max(largest, std::ranges::max(row.second));
  Html drawing;
  for (std::size_t c = 0; c < map.columns.size(); ++c)
    drawing +=
        label(left + (static_cast<double>(c) + 0.5) * cell, top - 6, map.columns[c], "middle");
  double y = top;
  for (const auto& [name, values] : map.rows) {
    drawing += label(left - 6, y + pitch / 2 + 4, name, "end", left - 6);
    for (std::size_t c = 0; c < values.size(); ++c) {
      if (values[c] == 0) continue;
      // One hue, whose lightness alone carries the value.
      const double share = values[c] / largest;
      const double x = left + static_cast<double>(c) * cell;
      drawing += Html{fmt::format(
          R"svg(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" fill="hsl(203,75%,{:.0f}%)"/>)svg",
          x, y, cell - 2, pitch - 2, 97 - 70 * share * share)};
      drawing += label(x + cell / 2 - 1, y + pitch / 2 + 3, base::number_text(values[c]),
                       share > 0.88 ? "middle light" : "middle");
    }
    y += pitch;
  }
  return figure(map.title, y + 2, drawing);
}

}  // namespace portbench::render
