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
  EXPECT_EQ(compare_with({timed("c", {{1}})}), 2);
  EXPECT_EQ(compare_with({a}, "--threshold 5"), 2);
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
