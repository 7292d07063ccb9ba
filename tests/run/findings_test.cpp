#include "portbench/run/report.hpp"

#include "support/fixtures.hpp"

namespace portbench::test {
namespace {

/// A run whose cases take these milliseconds, give or take the share `noise`.
results::Result run_with_times(const std::string& selection, const std::vector<double>& times,
                               double noise = 0.001, int samples = 8) {
  results::Result result{.complete = true};
  for (const plan::PlannedCase& planned : cases_of(plan_for(selection, 1))) {
    std::vector<double> seconds(samples, 1e-3 * times.at(result.cases.size()));
    for (int k = 0; k < samples; ++k) seconds[k] *= k % 2 == 0 ? 1 + noise : 1 - noise;
    result.cases.push_back({.spec = planned.spec,
                            .about = planned.about,
                            .status = results::Status::passed,
                            .bytes = planned.traffic.bytes,
                            .items = planned.traffic.items,
                            .seconds = results::summarise({seconds})});
  }
  return result;
}

std::string findings_text(const results::Result& result) {
  return base::join(run::findings_of(result), "\n");
}

TEST(Findings, GiveThePeakOnlyFromDataBeyondTheCache) {
  results::Result result = run_with_times("backend=cuda kernel=dot size=1MB,1GB", {1e-4, 1.25});
  result.cases[0].warnings = {{"fits_in_cache", ""}};
  result.cases[1].fraction_of_peak = 0.8;
  EXPECT_EQ(findings_text(result),
            "The highest memory bandwidth is 1600.0 GB/s, which is 80% of the peak, in dot (1GB) "
            "on GPU 0.");
  result.cases.pop_back();
  EXPECT_EQ(findings_text(result),
            "dot (1MB) on GPU 0 reaches 20000.0 GB/s, with its data in the cache.");
}

TEST(Findings, NameTheCostliestChoiceOnlyBeyondTheNoise) {
  const std::string layouts = "backend=serial kernel=dot layout=right,left,stride";
  EXPECT_THAT(
      findings_text(run_with_times(layouts, {1, 1.5, 3})),
      HasSubstr("The costliest choice is --layout stride, with which dot on serial takes 3.00 "
                "times as long as with --layout right."));
  EXPECT_THAT(findings_text(run_with_times(layouts, {1, 1.5, 3}, 0.5)),
              Not(HasSubstr("costliest")));
  EXPECT_THAT(findings_text(run_with_times(layouts, {1, 1.5, 3}, 0, 2)),
              Not(HasSubstr("costliest")));
  EXPECT_THAT(findings_text(run_with_times(layouts, {1, 1.05, 1.08})), Not(HasSubstr("costliest")));
}

TEST(Findings, CountAnOffsetAmongTheChoices) {
  EXPECT_THAT(findings_text(run_with_times("backend=serial kernel=dot offset=0,0:40", {7, 1})),
              HasSubstr("The costliest choice is --offset 0, with which dot on serial takes 7.00"));
}

TEST(Findings, DoNotCompareBackEndsByTheirOverhead) {
  EXPECT_THAT(
      findings_text(run_with_times("backend=serial,openmp kernel=dot,launch", {2, 1e-5, 1, 1e-3})),
      HasSubstr("matters most for dot, which is 2.00 times as fast on openmp as on serial."));
}

TEST(Findings, SayWhereABaselineWins) {
  const std::string rivals = "backend=cuda kernel=dot,scale impl=tuned,cublas";
  EXPECT_THAT(findings_text(run_with_times(rivals, {1, 2, 1.5, 1})),
              HasSubstr("beats the library in 1 of 2 comparisons; the largest gap is in scale on "
                        "GPU 0, where cublas is 1.50 times as fast as tuned."));
  EXPECT_THAT(findings_text(run_with_times(rivals, {1, 1.01, 1.01, 1})),
              HasSubstr("within 2%, or within the noise, in 2 comparisons."));
  EXPECT_THAT(findings_text(run_with_times(
                  "backend=cuda kernel=alloc impl=tuned,raw param=bytes=64", {2, 1})),
              Not(HasSubstr("baseline")))
      << "a bump pointer does less work";
}

TEST(Findings, RestOnlyOnCheckedTimesWithoutFaults) {
  results::Result result = run_with_times("backend=serial kernel=dot", {1});
  result.cases[0].status = results::Status::unchecked;
  EXPECT_EQ(findings_text(result), "");
  result.cases[0].status = results::Status::passed;
  result.run.injected_fault = "slow=2";
  EXPECT_EQ(findings_text(result), "");
}

TEST(Findings, AreFiveAtMost) {
  results::Result result =
      run_with_times("backend=serial,openmp kernel=dot layout=right,left impl=tuned,raw",
                     {4, 3, 8, 6, 2, 1, 4, 2});
  result.cases[0].warnings = {{"noisy", ""}};
  result.cases[1].status = results::Status::wrong;
  const std::vector<std::string> findings = run::findings_of(result);
  ASSERT_EQ(findings.size(), 5);
  EXPECT_THAT(findings.front(), HasSubstr("1 of 8 cases gave a wrong answer"));
}

}  // namespace
}  // namespace portbench::test
