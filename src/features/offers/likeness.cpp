#include "portbench/offers/likeness.hpp"

#include <fmt/format.h>

#include <cmath>

#include "portbench/base/text.hpp"
#include "portbench/base/units.hpp"

namespace portbench::offers {
namespace {

std::string size_of_one(const results::CaseResult& result) {
  if (result.spec.elements() > 0 && result.merit() == bench::Merit::bytes_per_second &&
      result.about.array_bytes)
    return base::format_bytes(*result.about.array_bytes) + " arrays";
  if (result.spec.elements() > 0) return fmt::format("{} elements", result.spec.elements());
  if (!result.stands_for.empty()) return "size not given";
  if (result.bytes > 0) return base::format_bytes(*result.bytes) + " a run";
  return result.items > 0 ? fmt::format("{} items a run", *result.items) : "";
}

}  // namespace

bool is_same_work(const Figure& a, const Figure& b) {
  if (a.unit != b.unit) return false;
  if (std::abs(results::work_of(a.result()) / results::work_of(b.result()) - 1) < 0.01) return true;
  // Each device gets the size at which it reaches its peak.
  const auto finds_peak = [](const Figure& figure) {
    return figure.unit == bench::Merit::flops_per_second && figure.result().about.probe &&
           figure.spec().size == "auto";
  };
  if (finds_peak(a) && finds_peak(b)) return true;
  const auto streams = [](const Figure& figure) {
    return figure.unit == bench::Merit::bytes_per_second && !figure.spec().size.empty() &&
           !figure.example->fits_in_cache();
  };
  return streams(a) && streams(b);
}

std::string size_text(const Figure& figure) {
  const std::string smallest = size_of_one(*figure.smallest->result);
  const std::string largest = size_of_one(*figure.largest->result);
  return smallest == largest ? smallest : smallest + " to " + largest;
}

std::string check_text(const Figure& figure) {
  if (figure.unchecked == nullptr) return {};
  const std::string& tool = figure.unchecked->run->run.tool;
  return tool.empty() ? "not checked" : "from " + tool + ", not checked";
}

}  // namespace portbench::offers
