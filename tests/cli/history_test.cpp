#include <fmt/format.h>

#include "portbench/results/result_file.hpp"
#include "support/results.hpp"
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
  for (const auto& [file, right] : std::map<std::string, std::string>{
           {"long-form", "1, parse slower c09 1.5"},
           {"hash-commits", "1, ms slower #126 1.5"},
           {"time-is-the-metric", "1, time slower c09 1.5"},
           {"rates-and-times", "1, ops_per_second slower c09 0.5"},
           {"ops-per-ms", "1, lookup slower 4609e28 0.5"},
           {"unit-beside-error", "1, parse slower 4609e28 0.5"},
           {"iterations", "0, hash faster 4609e28 0.5"},
           {"repeated-commits", "1, parse avg_us slower c52aa91 2.0"},
           {"last-run", "1"},
           {"old-commit-again", "0, render_ms faster 40ee623 0.6"},
           {"no-commits", "1, load_ms slower 1772935200 1.5"},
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
            "1, ms slower c9 1.5");
  EXPECT_EQ(changes_in(table("time,commit,rate", "2026-03-01\u00A0{0}:00,c{0},{1}\u202FGB/s")),
            "0, rate faster c9 1.5");
}

TEST_F(TrendCommand, AsksForTheColumnsThatAHeaderDoesNotSettle) {
  EXPECT_THAT(changes_in(table("commit,time", "c{0},{1}")), HasSubstr("--value-column time"));
  EXPECT_EQ(changes_in("history.csv --value-column time"), "1, time slower c9 1.5");
  EXPECT_THAT(changes_in(table("day,version,n,a,b", "{0},c{0},7,{1},{0}")),
              HasSubstr("--time-column"));
  EXPECT_EQ(changes_in("history.csv --time-column day --commit-column version --name-column n "
                       "--value-column a --lower-is-better"),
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
    ASSERT_EQ(run(fmt::format("gate --harness command --baseline 'cat old' --candidate 'cat cost' "
                              "--metric '(.+)' --budget 0.01 "
                              "--commit c{0} --out gates/{0}.json",
                              number),
                  fmt::format("mkdir -p gates; echo {} >old; echo {} >cost;",
                              number == 8 ? 100 : cost, cost))
                  .code,
              number == 8 ? 1 : 0);
  }
  EXPECT_EQ(changes_in("peer"), "1, sort slower c8 1.5");
  EXPECT_EQ(changes_in("gates"), "1, cat cost slower c8 1.5");
}

TEST_F(TrendCommand, AsksForADirectionOnlyWhereTheVerdictDependsOnIt) {
  for (const std::string name : {"score", "tok_s", "req_s", "ops_ms", "nps", "rate"}) {
    EXPECT_THAT(changes_in(table("time,commit," + name, "{0},c{0},{1}")),
                testing::AllOf(testing::StartsWith("2"), HasSubstr("--higher " + name)));
    EXPECT_EQ(changes_in("history.csv --lower-is-better"), "1, " + name + " slower c9 1.5");
    EXPECT_EQ(changes_in("history.csv --higher " + name), "0, " + name + " faster c9 1.5");
  }
  EXPECT_EQ(changes_in(table("time,commit,score,ms", "{0},c{0},7,7")), "0");
  EXPECT_EQ(changes_in(table("time,commit,score,ms", "{0},c{0},7,{1}") + " --higher-is-better"),
            "1, ms slower c9 1.5");
  EXPECT_THAT(changes_in(table("time,commit,k,ms", "{0},c{0},1,{1}\n{0},c{0},2,7")),
              HasSubstr("--name-column or --value-column"));
}

TEST_F(TrendCommand, JudgesCrashesAbsencesCreepAndNewMachines) {
  const std::string folder_of_histories = "'" PORTBENCH_SOURCE "/tests/cli/histories/'";
  for (const auto& [input, code, words] : std::vector<std::tuple<std::string, int, std::string>>{
           {"dead", 5, "4 not read"},
           {"dead --allow-missing", 0, "Cannot tell"},
           {"gone", 1, "1 missing"},
           {"creep.csv", 1, "in small steps"},
           {"new-runner", 0, "the machine changed at 636be10"},
           {"gate-verdicts", 0, "Passed"}}) {
    const Finished finished =
        run(fmt::format("trend --fail-on-recent 5 {}{}", folder_of_histories, input));
    EXPECT_EQ(finished.code, code) << input;
    EXPECT_THAT(finished.out, HasSubstr(words));
  }
  EXPECT_EQ(changes_in(table("time,commit,a_ms,b_ms", "{0},c{0},5,NaN")), "1");
  EXPECT_EQ(changes_in(table("time,commit,status,ms", "{0},c{0},crashed,5")), "1");
}

TEST_F(TrendCommand, ForgetsASeriesThatWasRemovedLongAgo) {
  std::string text = "time,commit,name,ms\n";
  for (int number = 1; number <= 64; ++number) {
    text += fmt::format("{0},c{0},kept,5\n", number);
    if (number <= 12) text += fmt::format("{0},c{0},gone,{1}\n", number, number < 10 ? 5 : 10);
  }
  EXPECT_EQ(changes_in(folder.write("h.csv", text)), "0, gone slower c10 2.0");
}

TEST_F(TrendCommand, NamesTheHostGpuAndDateInAFleet) {
  for (int night = 1; night <= 8; ++night) {
    for (int host = 0; host < 64; ++host) {
      results::Result node = node_of(fmt::format("n{}", host),
                                     {3000.0 + host, host == 41 && night > 6 ? 2100.0 : 3000});
      node.run.started = fmt::format("2026-03-0{}T02:{:02}:00Z", night, (host * night) % 60);
      folder.write(fmt::format("fleet/{}-{}.json", night, host), results::to_json(node));
    }
  }
  const Finished finished = run("trend fleet --fail-on-recent 5 --out fleet/page.html");
  EXPECT_EQ(finished.code, 1);
  EXPECT_THAT(finished.out, testing::AllOf(HasSubstr("1 slower, 127 steady"),
                                           HasSubstr("on n41 GPU 1"), HasSubstr("on 2026-03-07")));
  EXPECT_THAT(folder.read("fleet/page.html"), HasSubstr("<figcaption>triad on cuda, n41 GPU 1"));
  EXPECT_THAT(run("trend fleet --fail-on-recent 5", "rm fleet/8-3.json;").out,
              HasSubstr("1 slower, 2 missing, 125 steady"));
}

TEST_F(TrendCommand, TakesTheOrderOfCommitsFromGit) {
  // The newest commit is the slow one, and is measured first.
  ASSERT_EQ(shell("(git init -q && for n in 1 2 3 4 5 6; do git -c user.name=t -c user.email=t@t "
                  "commit -q --allow-empty -m $n; done; "
                  "echo time,commit,ms >h.csv; git log --format=%h | awk '{print NR \",\" $1 \",\" "
                  "(NR == 1 ? 200 : 100)}' >>h.csv)")
                .code,
            0);
  EXPECT_EQ(changes_in("h.csv"), "1");
}

TEST_F(TrendCommand, ItsPageStartsWithTheWorstChangeAndKeepsNamesAsText) {
  ASSERT_EQ(
      run("trend --out page.html " + table("time,commit,steady_ms,<b>slow_ms", "{0},<i>{0},5,{1}"))
          .code,
      0);
  const std::string page = folder.read("page.html");
  EXPECT_THAT(page, testing::AllOf(HasSubstr("Not judged: 1 slower, 1 steady."),
                                   HasSubstr("slower at &lt;i&gt;9"), Not(HasSubstr("<b>")),
                                   Not(HasSubstr("<i>"))));
  EXPECT_LT(page.find("<figcaption>&lt;b&gt;slow"), page.find("<figcaption>steady"));
}

}  // namespace
}  // namespace portbench::test
