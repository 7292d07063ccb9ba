#include <fmt/format.h>

#include "portbench/results/result_file.hpp"
#include "support/process.hpp"
#include "support/results.hpp"

namespace portbench::test {
namespace {

using results::CaseResult;
using results::Status;

class Verdicts : public Program {
 protected:
  void store(const std::string& name, std::vector<CaseResult> cases) const {
    folder.write(name, results::to_json(run_of(std::move(cases))));
  }

  int compare_with(std::vector<CaseResult> cases, const std::string& flags = "") const {
    store("base.json", {timed("a", {{1}}), timed("b", {{1}})});
    store("new.json", std::move(cases));
    return run("compare base.json new.json " + flags).code;
  }

  /// The real clock decides nothing in these gates.
  const std::string gate =
      "gate --baseline '" PORTBENCH_EXECUTABLE
      "' --backend serial --kernel dot --size 100 --processes 2 --samples 1 --threshold 100000% ";
};

TEST_F(Verdicts, ExitCodesComeInTheOrder3415) {
  const CaseResult a = timed("a", {{1}});
  const CaseResult slow = timed("a", {{10}});
  const CaseResult crashed{.spec = {.id = "b"}, .status = Status::error};
  const CaseResult wrong{.spec = {.id = "c"}, .status = Status::wrong};
  EXPECT_EQ(compare_with({timed("a", {{0.1}}), timed("b", {{0.1}}), timed("c", {{1}})}, "--strict"),
            0);
  EXPECT_EQ(compare_with({a, timed("b", {{1}})}), 0);
  EXPECT_EQ(compare_with({a, timed("b", {{1}})}, "--strict"), 5);
  EXPECT_EQ(compare_with({slow, timed("b", {{1}})}, "--strict"), 1);
  EXPECT_EQ(compare_with({a}), 1);
  EXPECT_EQ(compare_with({a}, "--allow-missing"), 0);
  EXPECT_EQ(compare_with({slow, crashed}), 4);
  EXPECT_EQ(compare_with({slow, crashed, wrong}), 3);
  EXPECT_EQ(compare_with({a, crashed, wrong}, "--allow-failed"), 0);
  EXPECT_EQ(compare_with({{.spec = {.id = "a"}}, crashed}, "--strict --allow-failed"), 5);
  EXPECT_EQ(compare_with({timed("c", {{1}})}), 2);
  EXPECT_EQ(compare_with({a}, "--threshold 5"), 2);
}

TEST_F(Verdicts, StoredResultsOfOtherToolsAreComparedByWhatTheyMean) {
  for (const auto& [base, now, code, words] :
       std::vector<std::tuple<std::string, std::string, int, std::string>>{
           {"forty-base", "forty-new", 5, "Not enough evidence: 40 inconclusive"},
           {"flop-count-base", "flop-count-new", 0, "faster      0.500"},
           {"parameters-base", "parameters-new", 1, "2 slower, 1 new"},
           {"library-1.8", "library-1.9", 0, "v1.8.5 -> v1.9.0"},
           {"pytest-benchmark", "pytest-benchmark", 0, "12.0 ms"}}) {
    const Finished finished = run(fmt::format("compare '{0}/{1}.json' '{0}/{2}.json'",
                                              PORTBENCH_SOURCE "/tests/cli/histories", base, now));
    EXPECT_EQ(finished.code, code) << now;
    EXPECT_THAT(finished.out, HasSubstr(words));
  }
}

TEST_F(Verdicts, ACounterDecidesOnlyWhereItsMeaningIsKnown) {
  const auto code_for = [&](const char* counter, double real, double cpu, double value,
                            const std::string& flags = "") {
    const auto file = [&](const char* name, double its_real, double its_cpu, double its_value) {
      folder.write(
          name,
          fmt::format(
              R"({{"benchmarks": [{{"name": "a", "iterations": 1, "time_unit": "s", "real_time": {}, "cpu_time": {}, "{}": {}}}]}})",
              its_real, its_cpu, counter, its_value));
    };
    file("base.json", 1, 1, 100);
    file("new.json", real, cpu, value);
    return run("compare base.json new.json " + flags).code;
  };
  EXPECT_EQ(code_for("ops_per_second", 1, 1, 50), 1);
  EXPECT_EQ(code_for("ops_per_second", 1, 1, 0), 1);
  EXPECT_EQ(code_for("ops_per_second", 0.5, 4, 25), 0);  // a rate over the time of more threads
  EXPECT_EQ(code_for("p99_us", 1, 1, 300), 1);
  EXPECT_EQ(code_for("score", 1, 1, 50), 2);
  EXPECT_EQ(code_for("score", 1, 1, 50, "--higher score"), 1);
  EXPECT_EQ(code_for("score", 1, 1, 50, "--ignore score"), 0);
  EXPECT_EQ(code_for("flops", 0.5, 0.5, 25), 0);
}

TEST_F(Verdicts, OneComparisonWritesSeveralFormatsInWhichNamesStayText) {
  store("base/1.json", {timed("<b>|@all", {{1}})});
  store("new/1.json", {timed("<b>|@all", {{9}})});
  EXPECT_EQ(run("compare base new --out v.md --out v.xml --out v.json").code, 1);
  EXPECT_THAT(folder.read("v.md"), HasSubstr("| &lt;b&gt;\\|@&#8203;all |"));
  EXPECT_THAT(folder.read("v.xml"), HasSubstr("<failure message=\"slower: 9.000 times"));
  EXPECT_THAT(folder.read("v.json"), HasSubstr(R"("verdict": "slower")"));
  EXPECT_EQ(run("compare base/1.json new --out base/1.json").code, 2);
  EXPECT_EQ(run("compare base new --out new/1.json").code, 2);
}

TEST_F(Verdicts, BadFilesAreNamedWithTheCause) {
  store("good.json", {timed("a", {{1}})});
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "empty"},
           {folder.read("good.json").substr(0, 200), "cut short"},
           {R"({"name": "x"})", "not a portbench result"},
           {R"({"format": "portbench-result", "format_version": 99})", "use a newer one"}}) {
    folder.write("bad.json", text);
    for (const char* command :
         {"compare good.json bad.json", "trend bad.json", "export bad.json"}) {
      const Finished finished = run(command);
      EXPECT_EQ(finished.code, 2) << command;
      EXPECT_THAT(finished.err, testing::AllOf(HasSubstr("bad.json"), HasSubstr(cause)));
    }
  }
}

TEST_F(Verdicts, AGateDrivesRealWorkersAndReactsToFaults) {
  const Finished plain = run(gate + "--format json --candidate-env OMP_WAIT_POLICY=active");
  EXPECT_EQ(plain.code, 0) << plain.err;
  EXPECT_THAT(plain.out,
              testing::AllOf(HasSubstr(R"("processes": 2)"), HasSubstr("OMP_WAIT_POLICY")));
  EXPECT_EQ(run(gate + "--inject-fault nan").code, 3);
  EXPECT_EQ(run(gate + "--inject-fault crash").code, 4);
  EXPECT_EQ(run(gate + "--inject-fault hang --timeout 2").code, 4);
  EXPECT_EQ(run(gate + "--impl cblas --candidate-env PORTBENCH_CBLAS=nowhere --baseline-env "
                       "PORTBENCH_CBLAS=nowhere")
                .code,
            4);
}

TEST_F(Verdicts, ABaselineThatIsNoPortbenchIsRefused) {
  folder.write("notes.txt", "text");
  for (const auto& [baseline, cause] :
       std::vector<std::pair<std::string, std::string>>{{"absent", "cannot be found"},
                                                        {".", "is a folder"},
                                                        {"notes.txt", "not executable"},
                                                        {"/bin/true", "is no portbench"},
                                                        {"/bin/echo", "is no portbench"}}) {
    const Finished finished = run("gate --baseline " + baseline);
    EXPECT_EQ(finished.code, 2);
    EXPECT_THAT(finished.err, testing::AllOf(HasSubstr(baseline), HasSubstr(cause)));
  }
}

TEST_F(Verdicts, ATrendFailsOnlyIfAskedAndOnlyForARecentSlowdown) {
  for (int day = 1; day <= 9; ++day) {
    results::Result result = run_of({timed("a", {{day < 7 ? 1.0 : 1.5}})});
    result.run.started = fmt::format("2026-01-0{}T00:00:00Z", day);
    result.build.commit = fmt::format("c{}", day);
    folder.write(fmt::format("runs/{}.json", 10 - day), results::to_json(result));
  }
  const Finished finished = run("trend runs runs/1.json");
  EXPECT_EQ(finished.code, 0);
  EXPECT_THAT(finished.out,
              testing::AllOf(HasSubstr("▁▁▁▁▁▁███"), HasSubstr("slower at c7: 1.00 s to 1.50 s")));
  EXPECT_EQ(run("trend runs --fail-on-recent 3").code, 1);
  EXPECT_EQ(run("trend runs --fail-on-recent 2").code, 0);
}

TEST_F(Verdicts, P3HasAProblemThatIsTheSameOnEveryPlatform) {
  ASSERT_EQ(
      run("run --backend serial --kernel dot --size 100 --samples 1 --label =x --out r.json").code,
      0);
  EXPECT_THAT(
      run("export r.json --format p3").out,
      testing::StartsWith(
          "problem,platform,application,fom\ndot/f64/right/rank=1/size=100,'=x serial,tuned,"));
}

}  // namespace
}  // namespace portbench::test
