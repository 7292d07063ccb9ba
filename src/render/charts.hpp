#pragma once

#include <string>
#include <vector>

#include "portbench/render/document.hpp"
#include "portbench/render/scale.hpp"

// Figures in inline SVG. A `style` picks a colour that colour-blind readers can tell apart, and
// with it a marker and a dash, for print.
namespace portbench::render {

struct Value {
  double middle;
  double low;
  double high;
};

struct Line {
  std::string name;
  std::size_t style = 0;
  std::vector<std::pair<double, Value>> points;
  bool is_faint = false;  ///< thin and pale, for noisy data behind another line
  bool is_dots = false;   ///< only markers
  bool is_roof = false;   ///< only the line
};

struct LineChart {
  std::string title;
  std::string x_title;
  std::string y_title;
  Scale::Kind x_kind = Scale::Kind::from_zero;
  std::vector<Line> lines;
  std::vector<Scale::Tick> marks;    ///< upright lines, such as caches
  std::vector<Scale::Tick> x_ticks;  ///< in place of the round ones
  Scale::Kind y_kind = Scale::Kind::from_zero;
  bool has_markers = true;
};

struct Bar {
  std::string name;
  std::size_t style = 0;
  Value value;
};

struct BarChart {
  std::string title;
  std::string unit;
  std::vector<std::pair<std::string, std::vector<Bar>>> groups;
};

Chart draw(const LineChart& chart);

/// Values that span over two decades become dots on a logarithmic axis. Long charts are cut into
/// several.
std::vector<Chart> draw(const BarChart& chart);

struct HeatMap {
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::pair<std::string, std::vector<double>>> rows;  ///< 0 is a gap
};

/// The colour shows each value's share of the largest.
Chart draw(const HeatMap& map);

}  // namespace portbench::render
