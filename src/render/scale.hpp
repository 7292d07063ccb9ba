#pragma once

#include <string>
#include <vector>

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

}  // namespace portbench::render
