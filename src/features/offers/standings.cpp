#include <climits>
#include <cmath>
#include <tuple>

#include "portbench/base/statistics.hpp"
#include "portbench/offers/page.hpp"

namespace portbench::offers {
namespace {

using RatesByImpl = std::map<std::string, double>;

/// By case, and then for each platform.
std::map<std::string, std::vector<RatesByImpl>> contests_of(
    const std::vector<Platform>& platforms) {
  std::map<std::string, std::vector<RatesByImpl>> contests;
  for (std::size_t p = 0; p < platforms.size(); ++p) {
    for (const auto& [description, figure] : platforms[p].figures) {
      if (figure.unit != Merit::bytes_per_second || figure.result().is_host_only() ||
          figure.about().role == bench::ImplRole::floor)
        continue;
      contests.try_emplace(describe(figure.result(), results::impl_axis), platforms.size())
          .first->second[p][figure.spec().impl] = figure.rate;
    }
  }
  std::erase_if(contests, [](const auto& contest) {
    return std::ranges::any_of(contest.second, &RatesByImpl::empty) ||
           std::ranges::all_of(contest.second,
                               [](const RatesByImpl& rates) { return rates.size() == 1; });
  });
  return contests;
}

/// Of a kernel that finds the peak of arithmetic, the case with the most flops a byte shows it.
double intensity_of(const CaseResult& result) {
  if (result.about.probe != bench::Probe::arithmetic || !(result.bytes > 0)) return 0;
  return static_cast<double>(result.about.flops.value_or(0)) / result.work(Merit::bytes_per_second);
}

}  // namespace

Names headline_cases(const std::vector<Platform>& platforms) {
  struct Choice {
    std::tuple<std::ptrdiff_t, bool, bool, std::ptrdiff_t, double, std::int64_t> fitness;
    std::string description;
    int place = INT_MAX;
  };
  std::map<std::string, Choice> by_kernel;
  for (const Platform& platform : platforms) {
    for (const auto& [key, figure] : platform.figures) {
      const std::string& description = key;
      const bench::Case& spec = figure.spec();
      const auto holders = std::ranges::count_if(
          platforms, [&](const Platform& other) { return other.find(description) != nullptr; });
      const std::tuple fitness(holders, figure.about().is_default_impl, spec.size == "auto",
                               -std::ranges::count(description, ','), intensity_of(figure.result()),
                               spec.elements());
      Choice& chosen = by_kernel[spec.kernel.empty() ? description : spec.kernel];
      if (chosen.description.empty() || fitness > chosen.fitness)
        chosen = {fitness, description, figure.about().headline.value_or(INT_MAX)};
    }
  }
  std::multimap<int, std::string> by_place;
  for (const auto& entry : by_kernel)
    by_place.emplace(entry.second.place, entry.second.description);
  return mapped(by_place, [](const auto& entry) { return entry.second; });
}

double weight_of(const Figure& figure, const Weights& weights) {
  const auto own =
      weights.find(figure.spec().kernel.empty() ? figure.spec().id : figure.spec().kernel);
  if (own != weights.end()) return own->second;
  return std::ranges::any_of(weights, [](const auto& entry) { return entry.second > 0; }) ? 0 : 1;
}

Lead lead_of(const Platform& first, const Platform& second, const Subject& subject) {
  Lead lead;
  double sum = 0;
  double total_weight = 0;
  for (const std::string& description : subject.headlines) {
    const Figure* const ours = first.find(description);
    const Figure* const theirs = second.find(description);
    if (ours == nullptr && theirs == nullptr) continue;
    const Figure& either = ours != nullptr ? *ours : *theirs;
    const double weight = weight_of(either, subject.weights);
    if (weight == 0) continue;
    if (ours == nullptr || theirs == nullptr) {
      const bool has_other = (ours == nullptr ? first : second).nearest_to(either) != nullptr;
      if (!subject.weights.empty() || has_other) lead.unlike.push_back(description);
      continue;
    }
    if (ours->result().is_host_only() || theirs->result().is_host_only()) continue;
    if (!is_same_work(*ours, *theirs)) {
      lead.unlike.push_back(description);
      continue;
    }
    lead.margins.push_back({description, ours->rate / theirs->rate});
    sum += weight * std::log(lead.margins.back().ratio);
    total_weight += weight;
  }
  if (total_weight > 0) lead.overall = std::exp(sum / total_weight);
  std::ranges::stable_sort(lead.margins, std::greater(), &Lead::Margin::ratio);
  return lead;
}

std::vector<const Platform*> ranking(const Subject& subject) {
  std::vector<const Platform*> ranked;
  for (const Platform& platform : subject.platforms) {
    const auto has_threads = [&](const Platform& other) {
      return other.machine == platform.machine && other.backend == "openmp";
    };
    if (platform.backend != "serial" || std::ranges::none_of(subject.platforms, has_threads))
      ranked.push_back(&platform);
  }
  std::map<const Platform*, std::pair<bool, double>> scores;
  for (const Platform* platform : ranked) {
    for (const Platform* other : ranked) {
      const Lead lead = lead_of(*platform, *other, subject);
      scores[platform].first |= other != platform && !lead.margins.empty();
      scores[platform].second += std::log(lead.overall);
    }
  }
  std::ranges::stable_sort(ranked, std::greater(),
                           [&](const Platform* platform) { return scores[platform]; });
  return ranked;
}

double performance_portability(std::span<const double> efficiencies) {
  double inverses = 0;
  for (const double efficiency : efficiencies) {
    if (efficiency <= 0) return 0;
    inverses += 1 / efficiency;
  }
  return efficiencies.empty() ? 0 : static_cast<double>(efficiencies.size()) / inverses;
}

std::vector<Portability> portability_of(const std::vector<Platform>& platforms) {
  std::map<std::string, std::vector<std::vector<double>>> logarithms;
  for (const auto& [description, by_platform] : contests_of(platforms)) {
    for (std::size_t p = 0; p < platforms.size(); ++p) {
      const double best =
          std::ranges::max_element(by_platform[p], {}, &RatesByImpl::value_type::second)->second;
      for (const auto& [impl, rate] : by_platform[p])
        logarithms.try_emplace(impl, platforms.size())
            .first->second[p]
            .push_back(std::log(rate / best));
    }
  }
  const auto efficiency = [](const auto& logs) {
    return logs.empty() ? 0 : std::exp(base::mean(logs));
  };
  auto all = mapped(logarithms, [&](const auto& impl) {
    return Portability{impl.first, mapped(impl.second, efficiency)};
  });
  std::ranges::stable_sort(all, std::greater(), [](const Portability& each) {
    return performance_portability(each.efficiencies);
  });
  return all;
}

}  // namespace portbench::offers
