#include "portbench/results/result.hpp"

#include <fmt/core.h>

#include <tuple>

namespace portbench::results {
namespace {

std::optional<double> rate(std::optional<std::int64_t> amount,
                           const std::optional<Timing>& seconds) {
  if (!amount || *amount == 0 || !seconds || seconds->median <= 0) return std::nullopt;
  return static_cast<double>(*amount) / seconds->median;
}

auto all_but_impl(const CaseResult& result) {
  const bench::Case& spec = result.spec;
  return std::tie(spec.kernel, spec.backend, spec.type, spec.layout, spec.size, spec.extents,
                  spec.traits, spec.threads, spec.params, spec.device, spec.cold_cache,
                  spec.offsets, result.host, result.mpi_rank);
}

}  // namespace

std::optional<double> CaseResult::bytes_per_second() const { return rate(bytes, seconds); }
std::optional<double> CaseResult::items_per_second() const { return rate(items, seconds); }

std::string describe(const bench::Mismatch& mismatch) {
  return fmt::format("{}{} is {}, expected {}", mismatch.what,
                     mismatch.index ? fmt::format(" at index {}", *mismatch.index) : "",
                     mismatch.actual, mismatch.expected);
}

std::vector<std::optional<double>> ratios_to_best_other(const std::vector<CaseResult>& cases) {
  // The best time of each implementation, for each case.
  std::map<decltype(all_but_impl(cases.front())), std::map<std::string, double>> times;
  for (const CaseResult& result : cases) {
    if (result.seconds)
      times[all_but_impl(result)].emplace(result.spec.impl, result.seconds->median);
  }
  std::vector<std::optional<double>> ratios;
  for (const CaseResult& result : cases) {
    std::optional<double>& ratio = ratios.emplace_back();
    if (!result.seconds || result.seconds->median <= 0) continue;
    for (const auto& [impl, seconds] : times[all_but_impl(result)]) {
      const double against = seconds / result.seconds->median;
      if (impl != result.spec.impl && (!ratio || against < *ratio)) ratio = against;
    }
  }
  return ratios;
}

}  // namespace portbench::results
