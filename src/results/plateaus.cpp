#include "portbench/results/plateaus.hpp"

#include <tuple>

#include "portbench/results/titles.hpp"

namespace portbench::results {
namespace {

using SizeSweep = std::vector<const CaseResult*>;

/// The speeds on a plateau lie within this factor. TLB misses alone tilt one by a tenth.
constexpr double flatness = 1.2;

double speed_of(const CaseResult* result) { return work_of(*result) / result->seconds->median; }

std::int64_t touched_by(const CaseResult* result) {
  return result->about.footprint_bytes.value_or(0);
}

double length_of(const Plateau& plateau) {
  return static_cast<double>(plateau.to_bytes) / static_cast<double>(plateau.from_bytes);
}

Plateau plateau_over(SizeSweep stretch) {
  Plateau plateau{stretch.front()->cache_level, touched_by(stretch.front()),
                  touched_by(stretch.back())};
  std::ranges::sort(stretch, {}, speed_of);
  plateau.typical = stretch[(stretch.size() - 1) / 2];
  return plateau;
}

/// Cuts a sweep where the level changes or the speed moves on. It goes from the largest size down,
/// because a level's speed settles only some way past the level before it. A single size is a
/// slope, unless it is the largest or the only one of its level.
std::vector<Plateau> flat_stretches(const SizeSweep& sweep) {
  std::vector<Plateau> flats;
  for (auto end = sweep.end(); end != sweep.begin();) {
    auto begin = end - 1;
    const std::string& level = (*begin)->cache_level;
    while (begin != sweep.begin() && begin[-1]->cache_level == level) {
      const auto [slowest, fastest] = std::ranges::minmax(SizeSweep(begin - 1, end), {}, speed_of);
      if (speed_of(fastest) > flatness * speed_of(slowest)) break;
      --begin;
    }
    if (end - begin > 1 || end == sweep.end() ||
        std::ranges::count(sweep, level, &CaseResult::cache_level) == 1)
      flats.push_back(plateau_over({begin, end}));
    end = begin;
  }
  return flats;
}

std::vector<Plateau> plateaus_in(SizeSweep sweep) {
  std::ranges::stable_sort(sweep, {}, touched_by);
  std::vector<Plateau> plateaus;
  for (const Plateau& flat : flat_stretches(sweep)) {
    if (plateaus.empty()) {
      plateaus.push_back(flat);
      continue;
    }
    // A cache's longest stretch stands for it, or of two the faster. The memory's last one does.
    const bool is_same_level = !flat.level.empty() && flat.level == plateaus.back().level;
    const double gain = speed_of(flat.typical) / speed_of(plateaus.back().typical);
    if (is_same_level && flat.level != "memory" &&
        std::pair(length_of(flat), gain) > std::pair(length_of(plateaus.back()), 1.0))
      plateaus.back() = flat;
    if (!is_same_level && gain > 1.05) plateaus.push_back(flat);
  }
  std::ranges::reverse(plateaus);
  for (std::size_t k = 0; k < plateaus.size(); ++k) {
    if (plateaus[k].level.empty()) plateaus[k].level = "plateau " + std::to_string(k + 1);
  }
  return plateaus;
}

}  // namespace

std::vector<Plateau> plateaus_of(const std::vector<const CaseResult*>& cases) {
  const auto key_of = [](const CaseResult& each) {
    const bench::Case& spec = each.spec;
    return std::tie(each.host, each.mpi_rank, spec.backend, spec.device, spec.kernel, spec.impl,
                    spec.threads, spec.params, spec.cold_cache);
  };
  std::map<std::invoke_result_t<decltype(key_of), const CaseResult&>, SizeSweep> sweeps;
  for (const CaseResult* each : cases) {
    if (bench::probes_caches(each->about.probe) && each->has_time())
      sweeps[key_of(*each)].push_back(each);
  }
  std::vector<Plateau> plateaus;
  for (const auto& [key, sweep] : sweeps) {
    if (sweep.size() > 1) std::ranges::move(plateaus_in(sweep), std::back_inserter(plateaus));
  }
  return plateaus;
}

std::vector<Plateau> plateaus_of(const std::vector<CaseResult>& cases) {
  return plateaus_of(pointers_to(cases));
}

}  // namespace portbench::results
