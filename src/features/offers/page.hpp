#pragma once

#include <span>

#include "portbench/offers/platforms.hpp"
#include "portbench/render/document.hpp"

namespace portbench::offers {

/// For each kernel, the case that most platforms have, and of those the plainest. The kernels
/// that declare a headline come first, in that order.
Names headline_cases(const std::vector<Platform>& platforms);

/// How much each kernel counts in an overall speed. Once one has a weight above 0, those without a
/// weight do not count; until then they count alike.
using Weights = std::map<std::string, double>;

double weight_of(const Figure& figure, const Weights& weights);

struct Subject {
  const Fleet& fleet;
  Weights weights;
  std::vector<Platform> platforms = platforms_of(fleet);
  Names headlines = headline_cases(platforms);

  /// A platform looks the same in every chart.
  std::size_t style_of(const Platform& platform) const { return &platform - platforms.data(); }
};

/// One platform against another, over the headline cases in which both did the same work. A GPU is
/// not judged by work that only its host does.
struct Lead {
  struct Margin {
    std::string description;
    double ratio;  ///< of the first's speed to the second's
  };

  double overall = 1;               ///< the weighted geometric mean
  std::vector<Margin> margins;      ///< largest first
  std::vector<std::string> unlike;  ///< cases that are left out, since their work differs
};

Lead lead_of(const Platform& first, const Platform& second, const Subject& subject);

/// Fastest first, by their leads over all others; one that compares with none comes last. A
/// machine's serial back end does not run against its threads.
std::vector<const Platform*> ranking(const Subject& subject);

/// Pennycook, Sewall and Lee's: the harmonic mean, and 0 if any platform is unsupported.
double performance_portability(std::span<const double> efficiencies);

struct Portability {
  std::string impl;
  std::vector<double> efficiencies;  ///< one a platform; 0 where it does not run
};

/// Over the cases that move bytes, that all platforms have, and that have rival implementations. An
/// efficiency is the geometric mean of an implementation's speeds over the platform's best.
std::vector<Portability> portability_of(const std::vector<Platform>& platforms);

/// Of one node, by its label, in any one currency.
using Prices = std::map<std::string, double>;

render::Document page(const Fleet& fleet, const Prices& prices, const Weights& weights = {});

}  // namespace portbench::offers
