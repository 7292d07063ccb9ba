#include "portbench/results/titles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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

std::string rate_text(double rate, Unit unit) {
  const auto digits = [](double value) {
    return fmt::format("{:.{}f}", value, value < 9.995 ? 3 : (value < 99.95 ? 2 : 1));
  };
  if (unit == Unit::bytes_per_second) return digits(rate / 1e9) + " GB/s";
  if (unit == Unit::flops_per_second) return digits(rate / 1e9) + " GFLOP/s";
  if (unit == Unit::runs_per_second) return digits(rate) + " runs/s";
  if (rate < 1e6) return digits(rate / 1e3) + " k items/s";
  return rate < 1e9 ? digits(rate / 1e6) + " M items/s" : digits(rate / 1e9) + " G items/s";
}

}  // namespace portbench::results
