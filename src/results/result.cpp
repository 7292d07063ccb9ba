#include "portbench/results/result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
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

void drop_samples(Result& result) {
  std::erase_if(result.cases,
                [](const CaseResult& each) { return each.status == Status::skipped; });
  for (CaseResult& each : result.cases) {
    if (!each.seconds) continue;
    each.seconds->count = each.seconds->sample_count();
    each.seconds->samples.clear();
  }
}

std::string problem_of(const bench::Case& spec) {
  const std::string start = fmt::format("{}/{}/{}", spec.kernel, spec.backend, spec.impl);
  return spec.id.starts_with(start) ? spec.kernel + spec.id.substr(start.size()) : spec.id;
}

std::string platform_of(const Result& result, const bench::Case& spec) {
  const std::string label = result.machine.label.empty() ? "unknown" : result.machine.label;
  return spec.backend.empty() ? label : fmt::format("{} {}", label, spec.backend);
}

std::vector<std::string> distinct_names(const std::vector<CaseResult>& cases) {
  std::map<std::string_view, std::vector<const CaseResult*>> by_id;
  for (const CaseResult& each : cases) by_id[each.spec.id].push_back(&each);
  std::vector<std::string> names(cases.size());
  for (const auto& [id, runs] : by_id) {
    const auto varies = [&runs = runs](const auto& part) {
      return std::ranges::any_of(
          runs, [&](const CaseResult* run) { return part(*run) != part(*runs.front()); });
    };
    const bool by_host = varies(std::mem_fn(&CaseResult::host));
    const bool by_device = varies([](const CaseResult& run) { return run.spec.device; });
    const bool by_rank = !by_device && varies(std::mem_fn(&CaseResult::mpi_rank));
    for (const CaseResult* run : runs) {
      std::string& name = names[run - cases.data()] = id;
      if (by_host) name += "/host=" + run->host;
      if (by_device && run->spec.device) name += fmt::format("/device={}", *run->spec.device);
      if (by_rank && run->mpi_rank) name += fmt::format("/mpi_rank={}", *run->mpi_rank);
    }
  }
  return names;
}

std::vector<std::optional<double>> ratios_to_best_other(const std::vector<CaseResult>& cases) {
  // The best time of each implementation, for each case.
  std::map<decltype(all_but_impl(cases.front())), std::map<std::string, double>> times;
  for (const CaseResult& result : cases) {
    if (result.seconds && !result.spec.impl.empty())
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
