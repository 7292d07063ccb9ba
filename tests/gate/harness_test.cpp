#include <fmt/format.h>

#include <csignal>

#include "portbench/gate/metric.hpp"
#include "support/verdicts.hpp"

namespace portbench::test {
namespace {

using testing::Pair;
using testing::UnorderedElementsAre;

class GbenchHarness : public Program {
 protected:
  Finished gate(const std::string& more) const {
    return run("gate --harness gbench --format json --baseline '" PORTBENCH_TEST_SUITE
               "' --candidate '" PORTBENCH_TEST_SUITE "' " +
               more);
  }
};

TEST_F(GbenchHarness, JudgesEachBenchmarkWhateverItsNameOrTheProgramPrints) {
  const Finished finished = gate("--candidate-env SLOW=1 --candidate-env BURSTS=1 -- 'an extra'");
  EXPECT_EQ(finished.code, 1) << finished.err;
  EXPECT_THAT(
      verdicts_of(finished),
      UnorderedElementsAre(Pair("sum<a[2], b*>(x+y)|{^$?\\./manual_time", "slower"),
                           Pair("twin/manual_time", "same"), Pair("twin/manual_time (2)", "slower"),
                           Pair("threads/manual_time/threads:2", "same"),
                           Pair("bursts/manual_time", "slower"), Pair("before/manual_time", "same"),
                           Pair("an extra/manual_time", "same")));
}

TEST_F(GbenchHarness, TellsOfBenchmarksThatFailOrAreOnOneSide) {
  const Finished finished =
      gate("--candidate-env BROKEN=1 --candidate-env RENAMED=1 --filter 'fore|after|_up|crash'");
  EXPECT_EQ(finished.code, 4);
  EXPECT_THAT(verdicts_of(finished), UnorderedElementsAre(Pair("before/manual_time", "missing"),
                                                          Pair("after/manual_time", "new"),
                                                          Pair("gives_up/manual_time", "failed"),
                                                          Pair("crashes/manual_time", "failed")));
  EXPECT_THAT(finished.out,
              testing::AllOf(HasSubstr("no input"), HasSubstr("code 9; its standard error ends:"),
                             HasSubstr("last words")));
}

TEST_F(GbenchHarness, ReachesAProgramThatRefusesTheFlagsThroughItsEnvironment) {
  const std::string strict =
      "--baseline-env ONE_ARGUMENT=1 --candidate-env ONE_ARGUMENT=1 --candidate-env SLOW=1 ";
  const Finished refused = gate(strict + "-- own");
  EXPECT_EQ(refused.code, 4);
  EXPECT_THAT(refused.err,
              testing::AllOf(HasSubstr("Usage: suite NAME"), HasSubstr("--flags-in-env")));
  EXPECT_THAT(gate(strict).err, HasSubstr("for an argument of its own"));
  EXPECT_THAT(verdicts_of(gate(strict + "--flags-in-env --filter 'own|sum' -- own")),
              UnorderedElementsAre(Pair("sum<a[2], b*>(x+y)|{^$?\\./manual_time", "slower"),
                                   Pair("own/manual_time", "same")));
  EXPECT_EQ(gate("--flags-in-env -- --benchmark_filter=twin").code, 2);
}

TEST_F(GbenchHarness, RefusesWhatComparesNothing) {
  EXPECT_EQ(gate("--filter nothing").code, 2);
  EXPECT_EQ(gate("--kernel dot").code, 2);
  EXPECT_EQ(run("gate --harness gbench --baseline /bin/echo --candidate /bin/echo").code, 2);
}

class CommandHarness : public Program {
 protected:
  Finished gate(const std::string& base, const std::string& now,
                const std::string& more = "") const {
    return run("gate --harness command --format json --budget 1 --baseline '" + base +
               "' --candidate '" + now + "' " + more);
  }

  /// Whether the process whose number is in the file `pid` has gone.
  bool has_gone() const { return kill(std::stoi(folder.read("pid")), 0) != 0; }

  const std::string daemon = "setsid sleep 1000 & echo $! >pid.new; mv pid.new pid";
};

TEST_F(CommandHarness, JudgesTheLastFigureInEitherDirection) {
  const std::string metric = R"(--metric 'rate: (\d+)' )";
  EXPECT_EQ(gate("echo rate: 900; echo rate: 100", "echo rate: 1; echo rate: 50", metric).code, 0);
  const Finished halved = gate("echo rate: 100", "echo rate: 50", metric + "--higher-is-better");
  EXPECT_EQ(halved.code, 1);
  EXPECT_DOUBLE_EQ(json_of(halved)["cases"][0]["ratio"], 2);
  EXPECT_DOUBLE_EQ(json_of(halved)["cases"][0]["new_value"], 50);
  EXPECT_EQ(gate("echo", "echo", metric + "-- 'rate: 5 $(exit)'").code, 0);
  EXPECT_EQ(gate("true", "true", "--metric 'no group'").code, 2);
  EXPECT_EQ(gate("true", "true", "--metric '('").code, 2);
}

TEST_F(CommandHarness, CatchesAChangeThatIsFastAndWrong) {
  const std::string flags = "--same-output --metric 'took (.*) s'";
  EXPECT_EQ(gate("echo 42; echo took 2 s", "echo 42; echo took 1 s", flags).code, 0);
  const Finished wrong = gate("echo took 2 s; echo 42", "echo took 1 s; echo 41", flags);
  EXPECT_EQ(wrong.code, 3);
  EXPECT_THAT(wrong.out, HasSubstr("is '41', and was '42'"));
}

TEST_F(CommandHarness, AFailureShowsTheEndOfStandardError) {
  for (const auto& [line, flags, cause] :
       std::vector<std::array<std::string, 3>>{{"exit 7", "", "exited with code 7"},
                                               {"sleep 1000", "--timeout 2", "timed out"},
                                               {"true", "--metric '(1)'", "matches --metric"},
                                               {"echo 0", "--metric '(.)'", "no number above 0"}}) {
    const Finished finished = gate("echo 1", "echo oh dear >&2; " + line, flags);
    EXPECT_EQ(finished.code, 4) << line;
    EXPECT_THAT(finished.out, testing::AllOf(HasSubstr(cause), HasSubstr("ends: oh dear")));
  }
}

TEST_F(CommandHarness, NothingThatItStartedOutlivesIt) {
  EXPECT_EQ(gate("true", daemon + "; exit 1").code, 4);
  EXPECT_TRUE(has_gone());
  for (const int signal : {SIGTERM, SIGKILL}) {
    std::filesystem::remove(folder / "pid");
    const pid_t child =
        start("gate --harness command --baseline true --candidate '" + daemon + "; sleep 1000'");
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(folder / "pid"); }));
    kill(child, signal);
    EXPECT_EQ(wait_for(child).code, 128 + signal);
    EXPECT_TRUE(eventually([&] { return has_gone(); }));
  }
}

TEST(Metric, IsFoundAnywhereInLongOutput) {
  const gate::Metric metric(R"(^time:\s+([0-9.]+)$)");
  for (std::size_t before = 2030; before < 4120; before += 3) {
    const std::string filler = std::string(before, 'x') + "\n";
    const gate::Metric::Reading reading =
        metric.read(fmt::format("{0}time:\n 12.75\n{0}{0}", filler));
    ASSERT_EQ(reading.figure, "12.75") << before;
    ASSERT_EQ(reading.rest.size(), 3 * filler.size()) << before;
  }
  EXPECT_TRUE(gate::Metric("(.*)").read(std::string(1'000'000, 'x')).figure);
}

}  // namespace
}  // namespace portbench::test
