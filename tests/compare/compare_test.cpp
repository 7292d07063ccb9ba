#include "portbench/compare/compare.hpp"

#include <cmath>
#include <random>

#include "portbench/base/statistics.hpp"
#include "portbench/compare/comparison_report.hpp"
#include "support/fixtures.hpp"
#include "support/results.hpp"

namespace portbench::test {
namespace {

using compare::Finding;
using compare::Verdict;
using results::CaseResult;
using results::Status;

compare::Comparison compare(const std::vector<CaseResult>& base, const std::vector<CaseResult>& now,
                            double noise = base::default_noise) {
  return compare::compare({run_of(base)}, {run_of(now)}, {.noise = noise});
}

Finding compare_times(const results::Samples& base, const results::Samples& now,
                      double noise = base::default_noise) {
  return compare({timed("a", base)}, {timed("a", now)}, noise).findings.at(0);
}

TEST(Statistics, AgreeWithTablesAndWorkedExamples) {
  EXPECT_NEAR(base::t_exceeded(0.025, 10), 2.228, 1e-3);
  const base::Estimate trimmed = base::trimmed_mean({1, 2, 3, 4, 5, 6, 100});
  EXPECT_DOUBLE_EQ(trimmed.value, 4);
  EXPECT_DOUBLE_EQ(trimmed.error, std::sqrt(18.0 / 20));  // the winsorised squares, over 5 x 4
  const std::array before{1.0, 2.0, 3.0};
  const std::array after{2.0, 4.0, 6.0};
  const base::Estimate welch = base::difference_of_means(before, after);
  EXPECT_DOUBLE_EQ(welch.error, std::sqrt(5.0 / 3));
  EXPECT_DOUBLE_EQ(welch.freedom, 50.0 / 17);
}

TEST(Judging, NeedsBothTheThresholdAndTheInterval) {
  EXPECT_EQ(compare::verdict_of({1.1, 1.01, 1.2}, 0.05), Verdict::slower);
  EXPECT_EQ(compare::verdict_of({1.1, 0.99, 1.2}, 0.05), Verdict::inconclusive);
  EXPECT_EQ(compare::verdict_of({1.03, 1.02, 1.04}, 0.05), Verdict::same);
  EXPECT_EQ(compare::verdict_of({1.03, 1.0, 1.06}, 0.05), Verdict::inconclusive);
  EXPECT_EQ(compare::verdict_of({0.9, 0.85, 0.95}, 0.05), Verdict::faster);
}

TEST(Compare, ManySamplesOfOneProcessProveLittle) {
  const results::Samples base{std::vector(1000, 1.0)};
  const results::Samples now{std::vector(1000, 1.2)};
  const Finding finding = compare_times(base, now);
  EXPECT_EQ(finding.verdict, Verdict::inconclusive);
  EXPECT_DOUBLE_EQ(finding.ratio->low, 1.2 / 1.3);
  EXPECT_EQ(compare_times(base, now, 0.1).verdict, Verdict::slower);
}

TEST(Compare, ATenfoldSlowdownFailsHoweverThinTheEvidence) {
  EXPECT_EQ(compare_times({{1}}, {{10}}).verdict, Verdict::slower);
  EXPECT_EQ(compare_times({{1}, {1.05}, {9}}, {{10}}).verdict, Verdict::slower);
  const CaseResult crashed{.spec = {.id = "a"}, .status = Status::error};
  EXPECT_EQ(compare({timed("a", {{1}}), crashed}, {timed("a", {{10}})}).findings[0].verdict,
            Verdict::slower);
  EXPECT_EQ(compare_times({{0.1, 1, 30}}, {{0.5, 10, 90}}).verdict, Verdict::slower);
  std::vector<CaseResult> base;
  std::vector<CaseResult> now;
  for (int k = 0; k < 2000; ++k) {
    base.push_back(timed(std::to_string(k), {{0.7}, {1}, {1.4}}));
    now.push_back(timed(std::to_string(k), {{7}, {10}, {14}}));
  }
  EXPECT_EQ(compare(base, now).findings.back().verdict, Verdict::slower);
}

TEST(Compare, SeveralProcessesGiveTheirOwnInterval) {
  std::mt19937_64 random(5);
  const auto processes = [&](double centre) {
    results::Samples samples(8);
    for (auto& process : samples)
      process = {centre * std::exp(std::normal_distribution(0.0, 0.05)(random))};
    return samples;
  };
  int false_alarms = 0;
  int caught = 0;
  for (int trial = 0; trial < 300; ++trial) {
    false_alarms += compare_times(processes(1), processes(1)).verdict == Verdict::slower ? 1 : 0;
    caught += compare_times(processes(1), processes(1.15)).verdict == Verdict::slower ? 1 : 0;
  }
  EXPECT_LE(false_alarms, 6);
  EXPECT_GE(caught, 290);
}

TEST(Compare, FilesAreProcessesAndCopiesAreNot) {
  const auto side = [](std::initializer_list<double> times) {
    std::vector<results::Result> runs;
    for (const double time : times) runs.push_back(run_of({timed("a", {{time}})}));
    return runs;
  };
  EXPECT_EQ(
      compare::compare(side({1, 1.01, 1.02}), side({1.2, 1.21, 1.22}), {}).findings[0].verdict,
      Verdict::slower);
  EXPECT_EQ(compare::compare(side({1, 1, 1}), side({1.2, 1.2, 1.2}), {}).findings[0].processes, 1);
}

TEST(Compare, GivesEveryVerdictWorstFirst) {
  const auto with = [](const char* id, Status status) {
    return CaseResult{.spec = {.id = id}, .status = status};
  };
  std::vector<CaseResult> base{with("mended", Status::wrong), with("never", Status::skipped)};
  for (const char* id : {"same", "faster", "slow", "slowest", "gone", "skipped", "crash", "wrong"})
    base.push_back(timed(id, {{1}}));
  const std::vector now{timed("same", {{1}}),
                        timed("faster", {{0.5}}),
                        timed("slow", {{2}}),
                        timed("slowest", {{3}}),
                        timed("added", {{1}}),
                        timed("mended", {{1}}),
                        with("skipped", Status::skipped),
                        with("never", Status::skipped),
                        with("crash", Status::error),
                        with("wrong", Status::wrong)};
  std::vector<std::string> lines;
  for (const Finding& finding : compare(base, now, 0).findings)
    lines.push_back(finding.id + " " + name_of(finding.verdict));
  EXPECT_THAT(lines, ElementsAre("wrong failed", "crash failed", "slowest slower", "slow slower",
                                 "gone missing", "skipped missing", "mended inconclusive",
                                 "faster faster", "added new", "same same"));
}

/// Of forty cases with one process a side, whose ratios `ratio_of` gives.
judge::ExitCode exit_code_for(const std::function<double(int)>& ratio_of) {
  std::vector<CaseResult> base;
  std::vector<CaseResult> now;
  for (int k = 0; k < 40; ++k) {
    base.push_back(timed(std::to_string(k), {{1}}));
    now.push_back(timed(std::to_string(k), {{ratio_of(k)}}));
  }
  return compare::judgement_of(compare(base, now), {}).exit_code();
}

TEST(Compare, NoiseExcusesOnlyWhatTheOtherCasesShow) {
  using judge::ExitCode;
  std::mt19937_64 random(7);
  const auto noise = [&](double size) {
    return std::exp(std::normal_distribution(0.0, size)(random));
  };
  EXPECT_EQ(exit_code_for([](int k) { return k == 0 ? 0.5 : 1.28; }), ExitCode::inconclusive);
  EXPECT_EQ(exit_code_for([&](int k) { return (k % 2 == 0 ? 1.28 : 1) * noise(0.01); }),
            ExitCode::inconclusive);
  EXPECT_EQ(exit_code_for([&](int k) { return (k == 9 ? 1.2 : 1) * noise(0.01); }),
            ExitCode::inconclusive);
  int alarms = 0;
  for (int trial = 0; trial < 200; ++trial)
    alarms += exit_code_for([&](int) { return noise(0.05); }) == ExitCode::passed ? 0 : 1;
  EXPECT_LE(alarms, 10);
}

TEST(Compare, OneSlowOrAbsentHostIsNotHiddenByTheOthers) {
  const auto fleet = [](int hosts, double last) {
    std::vector<CaseResult> runs;
    for (int k = 0; k < hosts; ++k) {
      runs.push_back(timed("a", {{k == 63 ? last : 1 + 1e-4 * k}}));
      runs.back().host = "n" + std::to_string(k);
    }
    return runs;
  };
  EXPECT_EQ(compare(fleet(64, 1), fleet(64, 2)).findings.front().id, "a/host=n63");
  EXPECT_EQ(compare(fleet(64, 1), fleet(63, 1)).findings.front().verdict, Verdict::missing);
}

TEST(Compare, ScalesTimesWhereAnAutoSizeCameOutDifferently) {
  CaseResult little = timed("a", {{1}});
  CaseResult large = timed("a", {{4}});
  little.spec.extents = {little.bytes.emplace(100)};
  large.spec.extents = {large.bytes.emplace(400)};
  EXPECT_DOUBLE_EQ(compare({little}, {large}).findings[0].ratio->value, 1);
}

TEST(Compare, KeepsGpusApartUnlessEachSideHasOne) {
  const auto on = [](int device, double seconds) {
    CaseResult run = timed("a", {{seconds}});
    run.spec.device = device;
    return run;
  };
  EXPECT_EQ(compare({on(0, 1)}, {on(3, 1)}).findings.size(), 1);
  const Finding worst = compare({on(0, 1), on(1, 1)}, {on(0, 1), on(1, 5)}).findings.at(0);
  EXPECT_TRUE(worst.verdict == Verdict::slower && worst.device == 1);
}

TEST(Compare, SaysWhatDiffersAndRefusesStrangers) {
  results::Result base = run_of({timed("a", {{1}})});
  results::Result now = base;
  base.machine.cpu.model = "old";
  now.machine.cpu.model = "new";
  now.run.environment["OMP_PLACES"] = "cores";
  std::vector<std::string> lines;
  for (const auto& each : compare::compare({base}, {now}, {}).differences)
    lines.push_back(base::join({each.what, each.base, each.now}, " "));
  EXPECT_THAT(lines, ElementsAre("CPU old new", "OMP_PLACES none cores"));
  EXPECT_THAT(complaint([] { compare({timed("a", {{1}})}, {timed("b", {{1}})}); }),
              HasSubstr("no case in common"));
}

}  // namespace
}  // namespace portbench::test
