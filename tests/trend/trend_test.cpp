#include "portbench/trend/trend.hpp"

#include <cmath>
#include <random>

#include "support/fixtures.hpp"

namespace portbench::test {
namespace {

using Indices = std::vector<std::size_t>;

std::vector<double> levels(const std::vector<std::pair<int, double>>& parts, double noise,
                           int seed = 1) {
  std::mt19937_64 random(seed);
  std::vector<double> values;
  for (const auto& [count, level] : parts) {
    for (int k = 0; k < count; ++k)
      values.push_back(level * std::exp(noise * std::normal_distribution()(random)));
  }
  return values;
}

Indices changes_in(const std::vector<double>& values, double threshold = 0.05) {
  Indices indices;
  for (const auto& change : trend::change_points(values, threshold))
    indices.push_back(change.index);
  return indices;
}

TEST(ChangePoints, FindStepsUpAndDownAndShortEpisodes) {
  const std::vector<double> values =
      levels({{40, 1}, {30, 1.2}, {4, 2}, {30, 1.2}, {700, 0.9}, {2, 1.3}}, 0.01);
  EXPECT_THAT(changes_in(values), ElementsAre(40, 70, 74, 104, 804));
  const trend::ChangePoint first = trend::change_points(values, 0.05).front();
  EXPECT_NEAR(first.after / first.before, 1.2, 0.01);
  EXPECT_THAT(changes_in({5, 5, 7, 7}), ElementsAre(2));
}

TEST(ChangePoints, IgnoreASingleOutlierWhereverItIs) {
  for (std::size_t place = 0; place < 24; ++place) {
    for (const double outlier : {0.1, 5.0}) {
      std::vector<double> values = levels({{24, 1}}, 0.01);
      values[place] = outlier;
      EXPECT_EQ(changes_in(values), Indices{}) << place;
    }
  }
}

TEST(ChangePoints, KeepToTheThreshold) {
  const std::vector<double> values = levels({{50, 1}, {50, 1.03}}, 0.002);
  EXPECT_EQ(changes_in(values), Indices{});
  EXPECT_THAT(changes_in(values, 0.02), ElementsAre(50));
  EXPECT_EQ(changes_in({1, 1, 1, 1, 1}, 0), Indices{});
}

TEST(ChangePoints, RarelyComeFromNoiseAlone) {
  int alarms = 0;
  for (int seed = 0; seed < 300; ++seed)
    alarms += changes_in(levels({{6 + seed / 3, 1}}, 0.15, seed)).empty() ? 0 : 1;
  EXPECT_LE(alarms, 6);
}

TEST(ChangePoints, BlameNoRunBeforeAnInBetweenValue) {
  EXPECT_THAT(changes_in(levels({{30, 1}, {1, 1.2}, {4, 3}}, 0.002)), ElementsAre(31));
}

std::optional<trend::Slowdown::Kind> slowdown_in(const std::vector<double>& costs,
                                                 std::size_t recent = 5) {
  const auto found = trend::recent_slowdown(
      {costs, std::vector(costs.size(), 0.0), costs.size() - recent, 0.05, 0.01});
  return found && found->kind != trend::Slowdown::Kind::doubt ? std::optional(found->kind)
                                                              : std::nullopt;
}

TEST(Slowdowns, CountUnlessTheyAreOldOrMended) {
  EXPECT_EQ(slowdown_in(levels({{30, 1}, {10, 0.5}, {3, 1}}, 0.002), 13),
            trend::Slowdown::Kind::step);
  EXPECT_FALSE(slowdown_in(levels({{30, 1}, {10, 2}, {3, 1}}, 0.002), 13));
  EXPECT_FALSE(slowdown_in(levels({{10, 1}, {10, 1.2}, {10, 1.4}, {10, 1.6}}, 0.002)));
  EXPECT_FALSE(slowdown_in(levels({{30, 1}, {1, 3}, {1, 1}}, 0.002)));
}

TEST(Slowdowns, InTheLastRunAreNotExcusedByAnOutlierOrByFewRuns) {
  EXPECT_EQ(slowdown_in(levels({{10, 1}, {1, 30}, {10, 1}, {1, 2}}, 0.01)),
            trend::Slowdown::Kind::jump);
  EXPECT_EQ(slowdown_in({1, 1.05, 2}, 2), trend::Slowdown::Kind::jump);
}

TEST(Slowdowns, CreepIsFoundWhileItLasts) {
  for (int seed = 0; seed < 100; ++seed) {
    std::vector<double> values = levels({{120, 1}}, 0.01, seed);
    for (int k = 30; k < 120; ++k) values[k] *= std::pow(1.004, std::min(k, 80) - 30);
    EXPECT_TRUE(slowdown_in({values.begin(), values.begin() + 80})) << seed;
    EXPECT_FALSE(slowdown_in(values)) << seed;
  }
}

TEST(Slowdowns, RarelyComeFromNoiseAlone) {
  int alarms = 0;
  for (int seed = 0; seed < 600; ++seed)
    alarms += slowdown_in(levels({{6 + seed / 6, 1}}, 0.06, seed)) ? 1 : 0;
  EXPECT_LE(alarms, 12);
}

}  // namespace
}  // namespace portbench::test
