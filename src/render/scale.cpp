#include "portbench/render/scale.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "portbench/base/text.hpp"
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

}  // namespace portbench::render
