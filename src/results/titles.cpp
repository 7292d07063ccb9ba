#include "portbench/results/titles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <array>

#include "portbench/base/text.hpp"

namespace portbench::results {

std::string describe(const CaseResult& result, unsigned without) {
  const bench::Case& spec = result.spec;
  if (spec.kernel.empty()) return spec.id;
  std::vector<std::string> parts{spec.kernel};
  const auto add = [&](Axis axis, bool is_unusual, const std::string& text) {
    if (is_unusual && (without & axis) == 0) parts.push_back(text);
  };
  add(impl_axis, !result.about.is_default_impl && !spec.impl.empty(), spec.impl);
  add(no_axis, spec.type != "f64" && !spec.type.empty(), spec.type);
  add(shape_axes, spec.layout != "right" && !spec.layout.empty(), spec.layout);
  add(shape_axes, spec.rank.value_or(1) != 1, fmt::format("rank {}", spec.rank.value_or(1)));
  add(size_axis, spec.size != "auto" && !spec.size.empty(), spec.size);
  add(traits_axis, !spec.traits.empty(), base::join(spec.traits, "+"));
  add(threads_axis, spec.id.find("/threads=") != std::string::npos,
      fmt::format("{} threads", spec.threads.value_or(1)));
  for (const auto& [name, value] : spec.params)
    add(params_axis, true, fmt::format("{}={}", name, value));
  add(no_axis, !spec.offsets.empty(), fmt::format("offset {}", fmt::join(spec.offsets, ":")));
  add(no_axis, spec.cold_cache, "cold cache");
  return base::join(parts, ", ");
}

const base::Unit& unit_of(Merit merit) {
  static const std::array units{base::unit_named("GB/s"), base::unit_named("M items/s"),
                                base::unit_named("runs/s"), base::unit_named("GFLOP/s")};
  return units[static_cast<std::size_t>(merit)];
}

std::string rate_text(double rate, Merit merit) {
  const base::Unit& usual = unit_of(merit);
  return base::quantity_text(
      rate, merit == Merit::items_per_second ? base::fitting_unit(rate, usual.dimension) : usual,
      4);
}

}  // namespace portbench::results
