#include <cmath>
#include <numeric>

#include "portbench/results/result_file.hpp"
#include "portbench/results/result_store.hpp"
#include "support/fixtures.hpp"
#include "support/results.hpp"

namespace portbench::test {
namespace {

using namespace results;

Result example_result() {
  Result result{.complete = true, .build = this_build(), .machine = example_machine(1)};
  result.run = {"2026-01-31T12:00:00Z",    {"portbench", "run"},    7, "nan",
                {{"OMP_PLACES", "cores"}}, {{{"rank", {"1", "2"}}}}};
  for (const auto& planned :
       cases_of(plan_for("backend=cuda kernel=gather,launch traits=restrict offset=1:0", 1))) {
    result.cases.push_back({.spec = planned.spec,
                            .status = Status::passed,
                            .bytes = 24,
                            .items = 1,
                            .seconds = summarise({{0.1, 0.3}, {0.2}}),
                            .metrics = {{"depth", -2.5}},
                            .warnings = {{"noisy", "very"}}});
  }
  result.cases.push_back({.spec = {.id = "x"},
                          .status = Status::wrong,
                          .reason = "it is",
                          .check = {{5, HUGE_VAL, 0, {{"y", -1, 2, std::nan("")}}}}});
  return result;
}

TEST(Timing, TakesItsIntervalFromOrderStatistics) {
  for (const auto& [count, low, high] :
       {std::tuple{1, 1, 1}, {5, 1, 5}, {10, 2, 9}, {20, 6, 15}, {100, 40, 61}}) {
    std::vector<double> values(count);
    std::iota(values.rbegin(), values.rend(), 1);
    const Timing timing = summarise({values});
    EXPECT_EQ(std::tuple(timing.best, timing.low, timing.median, timing.high),
              std::tuple(1, low, (count + 1) / 2.0, high));
  }
}

TEST(Timing, CoversTheDifferenceBetweenProcesses) {
  const Timing timing =
      summarise({std::vector(50, 1.0), std::vector(50, 1.0), std::vector(50, 2.0)});
  EXPECT_EQ(timing.median, 1);
  EXPECT_EQ(timing.high, 2);
}

TEST(ResultFile, ReadsBackWhatItWrote) {
  const Result written = example_result();
  const Result read = parse_result(to_json(written));
  EXPECT_EQ(to_json(read), to_json(written));
  EXPECT_EQ(read.cases.at(0).spec, written.cases[0].spec);
  EXPECT_TRUE(std::isnan(read.cases.at(2).check->mismatch->actual));
  EXPECT_EQ(to_json(parse_result("\xEF\xBB\xBF" + to_json(written) + "\r\n")), to_json(written));
}

TEST(ResultFile, RefusalsNameTheCause) {
  const std::string head = R"({"format": "portbench-result", "format_version": 1, "cases": [)";
  const std::vector<std::pair<std::string, std::string>> cases{
      {" ", "the file is empty"},
      {head, "cut short"},
      {R"({"benchmarks": []})", "not a portbench result"},
      {R"({"format": "portbench-result", "format_version": 2})", "use a newer one"},
      {head + R"({"id": "a"}]})", "cases[0]: status is missing"},
      {head + R"({"id": "a", "status": "passed", "rank": 4294967297}]})",
       "rank: expected a whole number"},
      {head + R"({"id": "a", "status": "passed", "seconds": {"median": -1}}]})",
       "seconds: median: expected"},
      {head + R"({"id": "a", "rank": 2, "extents": [4294967296, 4294967296]}]})", "63 bits"},
      {std::string(65, '['), "limit of 64 deep"},
  };
  for (const auto& bad : cases)
    EXPECT_THAT(complaint([&] { parse_result(bad.first); }), HasSubstr(bad.second));
}

TEST(ResultFile, OverTheLimitIsRefusedUnread) {
  const TemporaryFolder folder;
  std::filesystem::resize_file(folder.write("r.json", ""), 513 * mebibyte);
  EXPECT_THAT(complaint([&] { read_result(folder / "r.json"); }), HasSubstr("limit of 512 MiB"));
}

TEST(ResultStore, AJournalCutAnywhereGivesItsWholeCases) {
  const Result result = example_result();
  const std::string whole = journal_header(result) + journal_line(result.cases[0]);
  const std::string last = journal_line(result.cases[1]);
  for (std::size_t length = 0; length <= last.size();
       length += length < last.size() - 40 ? 37 : 1) {
    ASSERT_EQ(parse_journal(whole + last.substr(0, length)).cases.size(),
              length == last.size() ? 2 : 1);
  }
}

TEST(ResultStore, AppendsEachCaseOnceAndLeavesOnlyTheResult) {
  const TemporaryFolder folder;
  const Result result = example_result();
  folder.write("r.json", to_json({.complete = true}));
  ResultStore store(folder / "r.json");
  store.begin({});
  const std::string before = folder.read("r.json.journal");
  store.append(result.cases[0]);
  EXPECT_EQ(folder.read("r.json.journal"), before + journal_line(result.cases[0]));
  EXPECT_EQ(read_result(folder / "r.json").cases.size(), 1);
  EXPECT_EQ(folder.read("r.json"), to_json({.complete = true}));
  EXPECT_THAT(complaint<base::RunError>([&] { ResultStore(folder / "r.json"); }),
              HasSubstr("another run"));
  store.finish(result);
  EXPECT_EQ(folder.read("r.json"), to_json(result));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(ResultStore, WritesThroughALinkAndNeverTakesAnUsedName) {
  const TemporaryFolder folder;
  std::filesystem::create_symlink("real.json", folder / "link.json");
  ResultStore(folder / "link.json").finish({});
  EXPECT_EQ(folder.read("real.json"), to_json(Result{}));
  ResultStore::in_folder(folder / "results", "T12:00").finish({});
  EXPECT_EQ(ResultStore::in_folder(folder / "results", "T12:00").path().filename(),
            "run-T1200-2.json");
}

TEST(Ratios, HoldOnlyWhatWasSampledInTurnOnOneDevice) {
  std::vector<CaseResult> cases;
  const auto add = [&](const char* kernel, const char* impl, int device, double seconds) {
    cases.push_back(timed("", {{seconds}}));
    cases.back().spec = {.kernel = kernel, .impl = impl, .device = device};
  };
  add("axpby", "tuned", 0, 8);
  add("dot", "tuned", 0, 1);
  add("dot", "tuned", 1, 4);
  add("dot", "raw", 0, 2);
  add("dot", "raw", 1, 1);
  add("axpby", "raw", 0, 1);
  EXPECT_THAT(ratios_to_best_other(cases),
              testing::ElementsAre(std::nullopt, 2, 0.25, 0.5, 4, std::nullopt));
}

}  // namespace
}  // namespace portbench::test
