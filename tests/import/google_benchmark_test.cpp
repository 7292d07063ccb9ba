#include "portbench/import/readers/google_benchmark.hpp"

#include "portbench/import/import.hpp"
#include "portbench/results/result_file.hpp"
#include "support/fixtures.hpp"
#include "support/results.hpp"

namespace portbench::test {
namespace {

using results::Status;
using testing::DoubleEq;

std::vector<results::CaseResult> cases_in(const std::string& rows) {
  return parse_any_result(R"({"context": {"host_name": "h"}, "benchmarks": [)" + rows + "]}").cases;
}

TEST(GoogleBenchmark, RepetitionsInAnyUnitAreTheSamplesOfOneProcess) {
  const auto cases = cases_in(R"(
    {"name": "f/8", "run_type": "iteration", "real_time": 2, "cpu_time": 1, "time_unit": "us", "bytes_per_second": 8e6, "hits": 3, "share": NaN},
    {"name": "f/8", "run_type": "iteration", "real_time": 0.004, "time_unit": "ms", "rate": -Infinity},
    {"name": "f/8_mean", "run_name": "f/8", "run_type": "aggregate", "aggregate_name": "mean", "real_time": 99},
    {"name": "f_BigO", "run_name": "f", "run_type": "aggregate", "aggregate_name": "BigO", "big_o": "N"},
    {"name": "f_RMS", "run_name": "f", "run_type": "aggregate", "aggregate_name": "RMS", "rms": 0.1})");
  ASSERT_EQ(cases.size(), 1);
  EXPECT_EQ(cases[0].spec.id, "f/8");
  EXPECT_EQ(cases[0].status, Status::unchecked);
  EXPECT_THAT(cases[0].seconds->samples, ElementsAre(ElementsAre(DoubleEq(2e-6), DoubleEq(4e-6))));
  EXPECT_EQ(cases[0].bytes, 8);
  EXPECT_THAT(cases[0].metrics, ElementsAre(testing::Pair("hits", 3)));
}

TEST(GoogleBenchmark, OlderFilesMarkAggregatesOnlyByASuffix) {
  const auto cases = cases_in(R"(
    {"name": "f", "real_time": 1}, {"name": "f", "real_time": 3}, {"name": "f_mean", "real_time": 2},
    {"name": "f_stddev", "real_time": 1}, {"name": "f_BigO"}, {"name": "rolling_mean", "real_time": 5},
    {"name": "g_mean", "real_time": 7}, {"name": "g_median", "real_time": 6}, {"name": "g_stddev", "real_time": 1})");
  ASSERT_EQ(cases.size(), 3);
  EXPECT_EQ(cases[0].seconds->samples.at(0).size(), 2);
  EXPECT_EQ(cases[1].spec.id, "rolling_mean");
  EXPECT_EQ(cases[2].spec.id, "g");
  EXPECT_DOUBLE_EQ(cases[2].seconds->median, 6e-9);
}

TEST(GoogleBenchmark, ErrorsAndSkipsAreNoTimesOfZero) {
  const auto cases = cases_in(R"(
    {"name": "a", "error_occurred": true, "error_message": "NaN in \"x\"", "real_time": 0},
    {"name": "b", "skipped": true, "skip_message": "no AVX", "real_time": 0},
    {"name": "c", "real_time": NaN})");
  EXPECT_TRUE(cases[0].status == Status::error && !cases[0].seconds);
  EXPECT_EQ(cases[0].reason, "NaN in \"x\"");
  EXPECT_TRUE(cases[1].status == Status::skipped && !cases[1].seconds);
  EXPECT_TRUE(cases[2].status == Status::error && !cases[2].seconds);
}

TEST(GoogleBenchmark, BadFilesAreRefusedWithTheCause) {
  EXPECT_THAT(complaint([] { cases_in("3"); }), HasSubstr("object with a name"));
  EXPECT_THAT(complaint([] { cases_in(R"({"name": "a", "real_time": "1"})"); }),
              HasSubstr("not text"));
  EXPECT_THAT(complaint([] { cases_in(R"({"name": "a", "real_time": 1, "time_unit": "days"})"); }),
              HasSubstr("a: time_unit"));
  EXPECT_THAT(complaint([] { parse_any_result(R"({"benchmarks": [{"na)"); }),
              HasSubstr("cut short"));
  EXPECT_THAT(complaint([] { parse_any_result("Benchmark  Time  CPU"); }),
              HasSubstr("not a portbench result"));
}

TEST(GoogleBenchmark, AnExportReadsBackWithoutItsFailures) {
  results::Result result = run_of({timed("a", {{1, 2}, {4}}),
                                   {.spec = {.id = "b"}, .status = Status::wrong},
                                   timed("c", {{1}}),
                                   timed("c", {{2}})});
  result.cases[2].spec.device = 0;
  result.cases[3].spec.device = 1;
  const std::string text = imports::to_google_benchmark(result, true);
  EXPECT_THAT(text, testing::AllOf(HasSubstr("\"caches\""), HasSubstr("\"cpu_time\"")));
  const results::Result back = results::parse_result(results::to_json(parse_any_result(text)));
  ASSERT_EQ(back.cases.size(), 3);
  EXPECT_THAT(back.cases[0].seconds->samples,
              ElementsAre(ElementsAre(DoubleEq(1), DoubleEq(2), DoubleEq(4))));
  EXPECT_EQ(back.cases[2].spec.id, "c/device=1");
  EXPECT_THAT(
      parse_any_result(imports::to_google_benchmark(result, false)).cases[0].seconds->samples,
      ElementsAre(ElementsAre(DoubleEq(2))));
}

}  // namespace
}  // namespace portbench::test
