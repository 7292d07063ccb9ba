#include "portbench/report/case_table.hpp"
#include "portbench/report/csv.hpp"
#include "portbench/report/junit.hpp"
#include "portbench/report/progress.hpp"
#include "support/fixtures.hpp"

namespace portbench::test {
namespace {

/// Each case takes a millisecond more than the one before.
results::Result result_for(const std::string& text) {
  results::Result result{.complete = true, .machine = example_machine(1)};
  for (const auto& planned : cases_of(plan_for(text, 1))) {
    const double seconds = 1e-3 * static_cast<double>(result.cases.size() + 1);
    result.cases.push_back(
        {.spec = planned.spec,
         .status = results::Status::passed,
         .bytes = planned.traffic.bytes,
         .items = planned.traffic.items,
         .seconds = results::summarise({{0.99 * seconds, seconds, 1.01 * seconds}}),
         .fraction_of_peak = 0.5});
  }
  return result;
}

std::string table_of(const results::Result& result) {
  return report::to_terminal(report::case_table(result), false);
}

TEST(Table, PutsConstantAxesInTheHeadingAndComparesImplementations) {
  results::Result result = result_for("backend=cuda kernel=dot size=1GB impl=tuned,raw,cub");
  result.cases[1].warnings = {{"noisy", "very"}};
  result.cases[2] = {.spec = result.cases[2].spec,
                     .status = results::Status::wrong,
                     .reason = "the sum is 1, expected 2"};
  EXPECT_THAT(table_of(result), testing::EndsWith(R"(
cuda, GPU 0, dot, f64, layout right, rank 1, size 1GB

impl      time  spread  GB/s   peak  vs best  verdict
tuned  1.00 ms    1.0%  2000  50.0%   2.000x  passed
raw    2.00 ms    1.0%  1000  50.0%   0.500x  passed (1)
cub                                           wrong
    the sum is 1, expected 2

(1) noisy: very
2 passed, 1 wrong.
)"));
}

TEST(Table, Fits100ColumnsWhateverVaries) {
  results::Result result = result_for(
      "kernel=axpby,launch,transfer impl=all type=f32,f64 layout=left,stride "
      "extents=1000,11x12x13x14x15x16x17 "
      "traits=none,unmanaged+random_access threads=1,2 cache=warm,cold");
  result.machine.label = std::string(300, 'x');
  result.cases[0].reason = std::string(150, 'y') + " and more";
  for (const std::string& line : bench::split(table_of(result), '\n'))
    ASSERT_LE(line.size(), 100) << line;
}

TEST(Table, ShowsTheTourAsOneTableABackEnd) {
  const report::Document table = report::case_table(result_for(""));
  for (const report::Row& row : table.rows) EXPECT_THAT(row.section, Not(HasSubstr(",")));
}

TEST(Formats, KeepAUsersTextAsText) {
  results::Result result = result_for("backend=serial kernel=dot");
  result.machine.label = "=cmd|<b>*x*\x1b[2J,\"q\"";
  result.cases[0].status = results::Status::error;
  result.cases[0].reason = "a < b & \"c\"";
  EXPECT_THAT(table_of(result), Not(HasSubstr("\x1b")));
  EXPECT_THAT(report::to_markdown(report::case_table(result)),
              HasSubstr(R"(=cmd\|&lt;b&gt;\*x\* \[2J)"));
  EXPECT_THAT(report::to_csv(result), HasSubstr(",\"'=cmd|<b>*x*\x1b[2J,\"\"q\"\"\","));
  EXPECT_THAT(report::to_junit(result),
              HasSubstr("<error message=\"a &lt; b &amp; &quot;c&quot;\">a &lt; b"));
}

TEST(Progress, ShowsTheTimeLeftAtThePaceSoFar) {
  EXPECT_EQ(report::progress_line(5, 20, 25, "dot/serial", 44),
            "[#####...............] 5/20, 1:15 left  dot/");
}

}  // namespace
}  // namespace portbench::test
