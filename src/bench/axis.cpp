#include "portbench/bench/axis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "portbench/base/text.hpp"

namespace portbench::bench {

std::string axis_value(const Case& spec, const std::string& axis) {
  const auto number = [](std::optional<int> value) { return value ? std::to_string(*value) : ""; };
  const auto list = [&](const auto& values, const char* separator) -> std::string {
    if (values.empty()) return spec.rank ? "none" : "";
    return fmt::to_string(fmt::join(values, separator));
  };
  if (axis == "backend") return spec.backend;
  if (axis == "kernel") return spec.kernel;
  if (axis == "impl") return spec.impl;
  if (axis == "type") return spec.type;
  if (axis == "layout") return spec.layout;
  if (axis == "rank") return number(spec.rank);
  if (axis == "traits") return list(spec.traits, "+");
  if (axis == "size" || axis == "extents") return spec.size;
  if (axis == "threads") return number(spec.threads);
  if (axis == "device") return number(spec.device);
  if (axis == "offset") return list(spec.offsets, ":");
  if (axis == "cache" && spec.rank) return spec.cold_cache ? "cold" : "warm";
  return spec.params.contains(axis) ? spec.params.at(axis) : "";
}

Case without_axis(Case spec, const std::string& axis) {
  if (axis == "backend") spec.backend.clear();
  if (axis == "kernel") spec.kernel.clear();
  if (axis == "impl") spec.impl.clear();
  if (axis == "type") spec.type.clear();
  if (axis == "layout") spec.layout.clear();
  if (axis == "rank" || axis == "extents") spec.rank.reset();
  if (axis == "traits") spec.traits.clear();
  if (axis == "size" || axis == "extents") spec.size.clear();
  if (axis == "threads" || axis == "backend") spec.threads.reset();
  if (axis == "device" || axis == "backend") spec.device.reset();
  if (axis == "offset") spec.offsets.clear();
  if (axis == "cache") spec.cold_cache = false;
  spec.params.erase(axis);
  return spec;
}

std::string axes_key(const Case& spec) {
  std::vector<std::string> values;
  values.reserve(axis_names.size());
  for (const std::string& axis : axis_names) values.push_back(axis_value(spec, axis));
  return fmt::format("{}/{}", base::join(values, "/"), spec.params);
}

}  // namespace portbench::bench
