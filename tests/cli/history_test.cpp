#include <fmt/format.h>

#include "support/verdicts.hpp"

namespace portbench::test {
namespace {

class TrendCommand : public Program {
 protected:
  /// The exit code, and each change as "id verdict commit ratio".
  std::string changes_in(const std::string& arguments) const {
    const Finished finished = run("trend --fail-on-recent 5 --format json " + arguments);
    std::string text = std::to_string(finished.code);
    if (finished.out.empty()) return text + " " + finished.err;
    const nlohmann::json document = json_of(finished);
    for (const auto& change : document.at("changes")) {
      text += fmt::format(", {} {} {} {:.1f}", change["id"].get<std::string>(),
                          change["verdict"].get<std::string>(), change["commit"].get<std::string>(),
                          change["ratio"].get<double>());
    }
    return text;
  }

  /// Twelve runs. `rows` has the run's number as {0}, and as {1} a value that is half as large
  /// again from the ninth run on.
  std::string table(const std::string& header, const std::string& rows) const {
    std::string text = header + "\n";
    for (int number = 1; number <= 12; ++number)
      text += fmt::format(fmt::runtime(rows), number, (number < 9 ? 100 : 150) + number % 3 * 0.1) +
              "\n";
    return folder.write("history.csv", text);
  }
};

TEST_F(TrendCommand, ReadsHistoriesAsProjectsKeepThem) {
  for (const auto& [file, right] :
       std::map<std::string, std::string>{{"long-form", "1, parse slower c09 1.5"},
                                          {"hash-commits", "1, ms slower #126 1.5"},
                                          {"time-is-the-metric", "1, time slower c09 1.5"},
                                          {"rates-and-times", "1, ops_per_second slower c09 0.5"},
                                          {"values-with-units", "1, parse slower c09 1.5"},
                                          {"build-number", "0"},
                                          {"count-falls-to-zero", "0, allocations faster c09 0.0"},
                                          {"git-dates", "1, ms slower c09 1.5"},
                                          {"pipes", "1, ms slower c09 1.5"}})
    EXPECT_EQ(changes_in(fmt::format("'{}/tests/cli/histories/{}.csv'", PORTBENCH_SOURCE, file)),
              right)
        << file;
}

TEST_F(TrendCommand, ReadsOtherFormsOfTheSameKinds) {
  for (const char* date :
       {R"("Sun, {0} Mar 2026 02:00:00 +0100")", "Sun Mar {0:2} 02:00:00 CET 2026",
        "Sun {0:02} Mar 2026 02:00:00 AM UTC", "202603{0:02}T020000Z"})
    EXPECT_EQ(changes_in(table("time,commit,ms", std::string(date) + ",c{0},{1}")),
              "1, ms slower c9 1.5")
        << date;
  EXPECT_EQ(changes_in(table("date,time,commit,ms", "2026-03-01,{0}:00,c{0},{1}")),
            "1, ms slower c9 1.5");
  EXPECT_EQ(changes_in(table("time,commit,op,size,ms",
                             "{0},c{0},a,8,5\n{0},c{0},a,64,{1}\n{0},c{0},b,8,7\n{0},c{0},b,64,9")),
            "1, a/64 slower c9 1.5");
  EXPECT_EQ(
      changes_in(table("time,commit,name,value,unit", "{0},c{0},a,{1},MB/s\n{0},c{0},b,{1},ns")),
      "1, b slower c9 1.5, a faster c9 1.5");
  EXPECT_EQ(changes_in(table("| time | commit | ms |\n|---|---|--:|", "| {0} | c{0} | {1} |")),
            "1, ms slower c9 1.5");
  EXPECT_EQ(changes_in(table("time,commit,ms", "{0},c{0},{1} ms\n{0},c{0},{1}e3 us")),
            "0, ms slower c9 1.5");
  EXPECT_EQ(changes_in(table("time,commit,rate", "2026-03-01\u00A0{0}:00,c{0},{1}\u202FGB/s")),
            "0, rate faster c9 1.5");
}

TEST_F(TrendCommand, AsksForTheColumnsThatAHeaderDoesNotSettle) {
  EXPECT_THAT(changes_in(table("commit,time", "c{0},{1}")), HasSubstr("--value-column time"));
  EXPECT_EQ(changes_in("history.csv --value-column time"), "1, time slower c9 1.5");
  EXPECT_THAT(changes_in(table("day,version,n,a,b", "{0},c{0},7,{1},{0}")),
              HasSubstr("--time-column"));
  EXPECT_EQ(
      changes_in(
          "history.csv --time-column day --commit-column version --name-column n --value-column a"),
      "1, 7 slower c9 1.5");
  EXPECT_THAT(changes_in(table("time,commit,x", "{0},c{0},1 ms\n{0},c{0},1 MB")),
              HasSubstr("mixes the units"));
}

TEST_F(TrendCommand, TakesCommitsFromVerdictsAndFromAPeersContext) {
  for (int number = 1; number <= 10; ++number) {
    const int cost = number < 8 ? 100 : 150;
    folder.write(
        fmt::format("peer/{}.json", number),
        fmt::format(
            R"({{"context": {{"GIT_COMMIT_HASH": "c{}"}}, "benchmarks": [{{"name": "sort", "real_time": {}}}]}})",
            number, cost));
    ASSERT_EQ(run(fmt::format("gate --harness command --baseline 'cat cost' --candidate 'cat cost' "
                              "--metric '(.+)' --budget 0.01 "
                              "--commit c{0} --out gates/{0}.json",
                              number),
                  fmt::format("mkdir -p gates; echo {} >cost;", cost))
                  .code,
              0);
  }
  EXPECT_EQ(changes_in("peer"), "1, sort slower c8 1.5");
  EXPECT_EQ(changes_in("gates"), "1, cat cost slower c8 1.5");
}

TEST_F(TrendCommand, ItsPageStartsWithTheWorstChangeAndKeepsNamesAsText) {
  ASSERT_EQ(
      run("trend --out page.html " + table("time,commit,steady,<b>slow", "{0},<i>{0},5,{1}")).code,
      0);
  const std::string page = folder.read("page.html");
  EXPECT_THAT(
      page, testing::AllOf(HasSubstr("1 of 2 series got worse"), HasSubstr("slower at &lt;i&gt;9"),
                           Not(HasSubstr("<b>")), Not(HasSubstr("<i>"))));
  EXPECT_LT(page.find("<figcaption>&lt;b&gt;slow"), page.find("<figcaption>steady"));
}

}  // namespace
}  // namespace portbench::test
