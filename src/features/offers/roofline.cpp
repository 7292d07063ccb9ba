#include "portbench/offers/roofline.hpp"

#include <algorithm>
#include <tuple>

#include "portbench/machine/peaks.hpp"

namespace portbench::offers {
namespace {

using bench::Probe;

double rate_in(const Figure& figure, bench::Merit unit) {
  return figure.rate * figure.result().work(unit) / results::work_of(figure.result());
}

bool streams_memory(const Figure& figure) {
  const results::CaseResult& result = figure.result();
  return result.bytes > 0 && !figure.example->fits_in_cache() &&
         !result.has_warning("near_cache") && !result.is_host_only() &&
         result.about.probe != Probe::link && result.about.role != bench::ImplRole::floor;
}

/// Only the kernels that are built to find a limit set a roof. Any other would then seem to reach
/// it.
void add_roofs(const Platform& platform, Roofline& roofline) {
  const auto raise = [](Roof& roof, double rate) { roof = {std::max(roof.rate, rate), true}; };
  for (const auto& [description, figure] : platform.figures) {
    const bench::Description& about = figure.result().about;
    const bool finds_bandwidth = about.probe || about.headline;
    if (finds_bandwidth && figure.unit == bench::Merit::bytes_per_second && streams_memory(figure))
      raise(roofline.memory ? *roofline.memory : roofline.memory.emplace(), figure.rate);
    if (about.probe == Probe::arithmetic && about.flops.value_or(0) / 64 >= figure.result().bytes)
      raise(roofline.arithmetic[figure.spec().type], figure.rate);
  }
  const imports::Reading& reading = *platform.figures.begin()->second.example;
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
  const results::CaseResult& result = figure.result();
  Roofline::Point point{
      &figure,
      result.work(bench::Merit::flops_per_second) / result.work(bench::Merit::bytes_per_second),
      rate_in(figure, bench::Merit::flops_per_second)};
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

}  // namespace

Roofline roofline_of(const Platform& platform) {
  Roofline roofline;
  add_roofs(platform, roofline);
  const auto plainness = [](const Figure* figure) {
    return std::tuple(figure->result().about.is_default_impl, !figure->example->fits_in_cache(),
                      -std::ranges::count(results::describe(figure->result()), ','),
                      figure->spec().elements());
  };
  std::map<std::tuple<std::string, std::string, std::map<std::string, std::string>>, const Figure*>
      chosen;
  for (const auto& [description, figure] : platform.figures) {
    const results::CaseResult& result = figure.result();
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

}  // namespace portbench::offers
