#pragma once

#include "portbench/render/document.hpp"

// Figures in inline SVG. A `style` picks a colour that colour-blind readers can tell apart, and
// with it a marker and a dash, for print.
namespace portbench::render {

/// Maps values to a share of an axis, and chooses round ticks.
class Scale {
 public:
  enum class Kind { from_zero, linear, logarithmic, bytes };

  struct Tick {
    double value;
    std::string label;
  };

  /// `logarithmic` and `bytes` need values above 0.
  Scale(Kind kind, double lowest, double highest);

  /// From 0 to 1.
  double share(double value) const;
  bool holds(double value) const { return value >= lowest_ && value <= highest_; }
  const std::vector<Tick>& ticks() const { return ticks_; }

 private:
  bool is_logarithmic_;
  double lowest_;
  double highest_;
  std::vector<Tick> ticks_;
};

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
