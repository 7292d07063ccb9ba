#include "portbench/results/result.hpp"

#include <fmt/format.h>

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
                  spec.traits, spec.threads, spec.params, spec.cold_cache, spec.offsets);
}

auto place_of(const CaseResult& result) {
  return std::tie(result.host, result.mpi_rank, result.spec.device);
}

}  // namespace

std::optional<double> CaseResult::bytes_per_second() const { return rate(bytes, seconds); }
std::optional<double> CaseResult::items_per_second() const { return rate(items, seconds); }
std::optional<double> CaseResult::flops_per_second() const { return rate(about.flops, seconds); }

std::optional<double> CaseResult::latency_seconds() const {
  const std::optional<double> loads = items_per_second();
  return loads && about.probe == bench::Probe::latency ? std::optional(1 / *loads) : std::nullopt;
}

base::Unit CaseResult::unit_of(const std::string& metric) const {
  const auto stated = metric_units.find(metric);
  return stated == metric_units.end() ? base::unit_in_name(metric) : stated->second;
}

bench::Merit CaseResult::merit() const {
  return about.merit && work(*about.merit) > 0
             ? *about.merit
             : bench::usual_merit(bytes.value_or(0), items.value_or(0));
}

double CaseResult::work(bench::Merit unit) const {
  using enum bench::Merit;
  if (unit == runs_per_second) return 1;
  if (unit == flops_per_second) return static_cast<double>(about.flops.value_or(0));
  return static_cast<double>((unit == bytes_per_second ? bytes : items).value_or(0));
}

bool CaseResult::has_warning(std::string_view code) const {
  return std::ranges::find(warnings, code, &Warning::code) != warnings.end();
}

std::string describe(const bench::Mismatch& mismatch) {
  return fmt::format("{}{} is {}, expected {}", mismatch.what,
                     mismatch.index ? fmt::format(" at index {}", *mismatch.index) : "",
                     mismatch.actual, mismatch.expected);
}

void drop_samples(Result& result) {
  std::erase_if(result.cases,
                [](const CaseResult& each) { return each.status == Status::skipped; });
  for (CaseResult& each : result.cases) {
    if (each.seconds) each.seconds->drop_samples();
  }
}

std::string problem_of(const CaseResult& result) {
  const bench::Case& spec = result.spec;
  const std::string ours = fmt::format("{}/{}/tuned", spec.kernel, spec.backend);
  if (result.stands_for.starts_with(ours))
    return spec.kernel + result.stands_for.substr(ours.size());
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
  // Only a device's consecutive cases were sampled in turn. Against others, drift would count.
  std::vector<std::vector<std::size_t>> contests;
  std::map<decltype(place_of(cases.front())), std::size_t> latest;
  for (std::size_t n = 0; n < cases.size(); ++n) {
    if (!cases[n].seconds || cases[n].seconds->median <= 0 || cases[n].spec.impl.empty()) continue;
    auto [entry, first] = latest.try_emplace(place_of(cases[n]));
    if (first || all_but_impl(cases[contests[entry->second].front()]) != all_but_impl(cases[n])) {
      entry->second = contests.size();
      contests.emplace_back();
    }
    contests[entry->second].push_back(n);
  }
  std::vector<std::optional<double>> ratios(cases.size());
  for (const auto& contest : contests) {
    for (const std::size_t own : contest) {
      for (const std::size_t other : contest) {
        if (cases[other].spec.impl == cases[own].spec.impl ||
            cases[other].about.role == bench::ImplRole::floor)
          continue;
        const double against = cases[other].seconds->median / cases[own].seconds->median;
        ratios[own] = std::min(against, ratios[own].value_or(against));
      }
    }
  }
  return ratios;
}

}  // namespace portbench::results
