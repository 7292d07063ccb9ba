#include <csignal>
#include <set>

#include "portbench/results/result_file.hpp"
#include "support/process.hpp"

namespace portbench::test {
namespace {

const std::string long_run =
    "run --backend serial --kernel blas --size 1000,2000 --samples 60 --out r.json";

/// The first field after the name in /proc/PID/stat is the state, and the second the parent.
std::pair<char, pid_t> state_and_parent(const std::filesystem::path& process) {
  std::string line;
  std::getline(std::ifstream(process / "stat"), line);
  std::pair<char, pid_t> fields{'Z', 0};
  if (!line.empty())
    std::istringstream(line.substr(line.rfind(')') + 1)) >> fields.first >> fields.second;
  return fields;
}

std::filesystem::path worker_of(pid_t supervisor) {
  std::filesystem::path worker;
  eventually([&] {
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
      if (state_and_parent(entry).second == supervisor) worker = entry;
    }
    return !worker.empty();
  });
  return worker;
}

class Signals : public Program, public testing::WithParamInterface<int> {
 protected:
  /// Sends the signal once two cases are saved, and gives the exit code.
  int interrupt_long_run() const {
    const pid_t supervisor = start(long_run);
    EXPECT_TRUE(
        eventually([&] { return std::ranges::count(folder.read("r.json.journal"), '\n') >= 3; }));
    kill(supervisor, GetParam());
    return wait_for(supervisor).code;
  }
};

TEST_P(Signals, LeaveFinishedCasesThatResumeCompletes) {
  EXPECT_EQ(interrupt_long_run(), 128 + GetParam());
  const results::Result partial = run("export r.json --format json").result();
  EXPECT_FALSE(partial.complete);
  ASSERT_GE(partial.cases.size(), 2);
  ASSERT_LT(partial.cases.size(), 10);

  EXPECT_THAT(run(long_run + " --resume --seed 2").err, HasSubstr("the seed was '1'"));
  ASSERT_EQ(run(GetParam() == SIGINT ? long_run + " --resume" : "run --resume --out r.json").code,
            0);
  const results::Result whole = results::read_result(folder / "r.json");
  EXPECT_TRUE(whole.complete);
  std::set<std::string> ids;
  for (const results::CaseResult& each : whole.cases) ids.insert(each.spec.id);
  EXPECT_EQ(ids.size(), 10);
  EXPECT_EQ(whole.cases.size(), 10);
  EXPECT_EQ(whole.cases[1].seconds->samples, partial.cases[1].seconds->samples);
}

TEST_P(Signals, LeaveNoWorkerEvenIfItHangs) {
  const pid_t supervisor = start(long_run + " --inject-fault hang");
  const std::filesystem::path worker = worker_of(supervisor);
  ASSERT_FALSE(worker.empty());
  kill(supervisor, GetParam());
  wait_for(supervisor);
  EXPECT_TRUE(eventually([&] { return state_and_parent(worker).first == 'Z'; }));
}

INSTANTIATE_TEST_SUITE_P(Run, Signals, testing::Values(SIGINT, SIGTERM, SIGKILL));

TEST_F(Program, AnInterruptedRunKeepsAWholeEarlierResult) {
  const std::string earlier =
      results::to_json({.complete = true, .cases = {{.spec = {.id = "old"}}}});
  folder.write("r.json", earlier);
  const pid_t supervisor = start(long_run + " --inject-fault hang");
  worker_of(supervisor);
  kill(supervisor, SIGINT);
  EXPECT_THAT(wait_for(supervisor).err, HasSubstr("r.json.earlier-1"));
  EXPECT_EQ(folder.read("r.json.earlier-1"), earlier);
}

TEST_F(Program, ANewRunKeepsAnInterruptedResultAndADamagedJournal) {
  const std::string earlier = results::to_json({.cases = {{.spec = {.id = "old"}}}});
  folder.write("r.json", earlier);
  folder.write("r.json.journal", "junk\n");
  EXPECT_EQ(run("run --backend serial --kernel launch --samples 1 --out r.json").code, 0);
  EXPECT_EQ(folder.read("r.json.unfinished-1"), earlier);
  EXPECT_EQ(folder.read("r.json.unfinished-2"), "junk\n");
}

TEST_F(Program, ResumingWithAnotherSelectionForgetsNothing) {
  results::Result earlier =
      run("run --backend serial --kernel dot,scale --size 9 --samples 1 --label box --format json")
          .result();
  earlier.cases.pop_back();
  earlier.complete = false;
  folder.write("r.json", results::to_json(earlier));
  const results::Result whole =
      run("run --resume --out r.json --backend serial --kernel launch --samples 1 --format json")
          .result();
  EXPECT_EQ(whole.cases.size(), 3);
  EXPECT_EQ(whole.machine.label, "box");
}

TEST_F(Program, ANewRunKeepsWhatAKilledOneLeft) {
  folder.write("r.json.journal",
               results::journal_header({}) + results::journal_line({.spec = {.id = "old"}}));
  EXPECT_EQ(run("run --backend serial --kernel launch --samples 1 --out r.json").code, 0);
  EXPECT_EQ(results::read_result(folder / "r.json.unfinished-1").cases.at(0).spec.id, "old");
}

}  // namespace
}  // namespace portbench::test
