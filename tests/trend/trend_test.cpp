#include "portbench/trend/trend.hpp"

#include <cmath>
#include <random>

#include "portbench/trend/trend_report.hpp"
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

TEST(Trends, GoByTimeAndKnowWhichWayIsWorse) {
  trend::Series series{.id = "rate", .higher_is_better = true};
  for (const int day : {5, 1, 6, 2, 4, 3})
    series.points.push_back({1.0 * day, std::to_string(day), day < 4 ? 100.0 : 50.0});
  EXPECT_THAT(trend::trend_json(trend::find_trends({series}, 0.05)),
              testing::AllOf(HasSubstr(R"("commit": "4")"), HasSubstr(R"("verdict": "slower")")));
}

TEST(ChangePoints, BlameNoRunBeforeAnInBetweenValue) {
  EXPECT_THAT(changes_in(levels({{30, 1}, {1, 1.2}, {4, 3}}, 0.002)), ElementsAre(31));
}

TEST(Trends, CountARecentSlowdownUnlessItWasMended) {
  const auto trend_of = [](const std::vector<double>& values) {
    trend::Series series;
    for (const double value : values)
      series.points.push_back({static_cast<double>(series.points.size()), "", value});
    return trend::find_trends({series}, 0.05).at(0);
  };
  EXPECT_TRUE(trend_of(levels({{30, 1}, {10, 0.5}, {3, 1}}, 0.002)).has_slowed(13, 0.05));
  EXPECT_FALSE(trend_of(levels({{30, 1}, {10, 2}, {3, 1}}, 0.002)).has_slowed(13, 0.05));
}

TEST(Trends, ScaleByTheWorkAndNoticeAFailure) {
  trend::Series series{.last_failure = 9};
  for (int day = 0; day < 8; ++day)
    series.points.push_back({1.0 * day, "", day < 4 ? 1.0 : 2.0, day < 4 ? 100.0 : 200.0});
  const trend::Trend trend = trend::find_trends({series}, 0.05).at(0);
  EXPECT_TRUE(trend.changes.empty() && trend.has_failed());
}

TEST(Sparkline, ShowsLevelsAndKeepsNoiseFlat) {
  EXPECT_EQ(trend::sparkline({1, 1, 9, 2, 2, 2}, 2, 0.1), "▁█");
  EXPECT_EQ(trend::sparkline({1, 1.001, 1}, 32, 0.1), "▁▁▁");
}

}  // namespace
}  // namespace portbench::test
