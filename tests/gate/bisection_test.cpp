#include "portbench/gate/bisection.hpp"

#include <cmath>
#include <random>

#include "support/fixtures.hpp"

namespace portbench::test {
namespace {

using gate::Probe;

/// Searches commits that take these times, with gates whose ratios have this much noise.
gate::Bisection bisected(const std::vector<double>& times, double noise, std::mt19937_64& random) {
  const Probe probe{
      .obstacle = [](std::size_t) { return ""; },
      .gate =
          [&](const std::vector<Probe::Pair>& pairs, double threshold, double effort) {
            std::vector<compare::Finding> findings;
            for (const auto& [first, last] : pairs) {
              const double error = noise / std::sqrt(effort);
              const auto ratio = compare::Ratio::from_logarithm(
                  std::log(times[last] / times[first]) + error * std::normal_distribution()(random),
                  3 * error, 3 * error);
              findings.push_back(
                  {.verdict = compare::verdict_of(ratio, threshold), .ratio = ratio});
            }
            return findings;
          },
      .narrowed = [](Probe::Pair) {}};
  gate::Bisection bisection;
  const double step = times.back() / times.front();
  gate::bisect(times.size(), {.verdict = compare::Verdict::slower, .ratio = {{step, step, step}}},
               0.05, probe, bisection);
  return bisection;
}

TEST(Bisection, NeverNamesAWrongCommitHoweverNoisyItsGates) {
  std::mt19937_64 random(1);
  for (const double noise : {0.015, 0.04, 0.1}) {
    int named = 0;
    for (std::size_t culprit = 1; culprit <= 64; ++culprit) {
      std::vector<double> times(65, 1.1);
      std::fill_n(times.begin(), culprit, 1);
      const gate::Bisection bisection = bisected(times, noise, random);
      if (bisection.is_named) {
        EXPECT_EQ(bisection.range.second, culprit) << noise;
        ++named;
      }
    }
    EXPECT_GE(named, noise < 0.02 ? 63 : 0);
  }
}

TEST(Bisection, NamesNoCommitOfAGradualSlowdownAndTheLargerOfTwoSteps) {
  std::mt19937_64 random(1);
  std::vector<double> gradual(65);
  for (std::size_t k = 0; k < gradual.size(); ++k) gradual[k] = 1 + 0.003 * static_cast<double>(k);
  EXPECT_FALSE(bisected(gradual, 0.001, random).is_named);
  const gate::Bisection two = bisected({1, 1.1, 1.1, 1.1, 1.5, 1.5}, 0.001, random);
  EXPECT_EQ(two.range.second, 4);
  EXPECT_THAT(two.other_slowdowns, ElementsAre(Probe::Pair(0, 2)));
}

}  // namespace
}  // namespace portbench::test
