#include <sys/stat.h>

#include <csignal>
#include <thread>

#include "support/process.hpp"

// No command loses a user's file, or hangs on one.
namespace portbench::test {
namespace {

class Outputs : public Program {
 protected:
  const std::string self = "'" PORTBENCH_EXECUTABLE "' ";
  const std::string small = " --backend serial --kernel triad --size 1000 --samples 2 ";
  const std::string quick_gate = "gate --calibrate" + small + "--processes 2 --threshold 100000% ";
};

TEST_F(Outputs, AnOpenStreamIsWrittenToAndNotReplaced) {
  for (const std::string& command : {"run" + small, quick_gate}) {
    for (const std::string out : {"/dev/stdout", "/dev/fd/3", "log"}) {
      const Finished finished =
          shell(base::join({"echo earlier >log; {", self, command, "--out", out,
                            "3>&1; echo later; } >>log 2>/dev/null; cat log"},
                           " "));
      EXPECT_THAT(finished.out,
                  testing::AllOf(testing::StartsWith("earlier\n"), HasSubstr("triad/serial"),
                                 testing::EndsWith("later\n")))
          << command << out;
    }
  }
}

TEST_F(Outputs, NoInputIsReplaced) {
  ASSERT_EQ(run("run" + small + "--out bid.json").code, 0);
  folder.write("config.json", R"({"backend": "serial", "kernel": "launch"})");
  folder.write("history.csv", "time,commit,ms\n1,a,1\n");
  ASSERT_EQ(shell("cp bid.json node.json && cp /bin/true old").code, 0);
  for (const char* command :
       {"accept node.json --reference bid.json --out bid.json", "gate --baseline ./old --out old",
        "gate --harness command --baseline './old -v' --candidate true --out old",
        "validate config.json --out config.json", "trend history.csv --out history.csv"})
    EXPECT_THAT(run(command).err, HasSubstr("is one of the inputs")) << command;
}

TEST_F(Outputs, ValidateKeepsTheTimedResultThatAConfigNames) {
  folder.write("config.json",
               R"({"backend": "serial", "kernel": "launch", "samples": 2, "out": "timed.json"})");
  ASSERT_EQ(run("run config.json").code, 0);
  const std::string timed = folder.read("timed.json");
  EXPECT_THAT(run("validate config.json").err, HasSubstr("stays as it is"));
  EXPECT_EQ(folder.read("timed.json"), timed);
}

TEST_F(Outputs, ResumeRefusesConditionsThatItsHeaderWouldMisstate) {
  ASSERT_EQ(run("run" + small + "--commit abc --out r.json").code, 0);
  EXPECT_EQ(run("run --resume --out r.json", "OMP_NUM_THREADS=7").code, 2);
  EXPECT_EQ(run("run --resume --out r.json --commit def").code, 2);
  EXPECT_EQ(run("run --resume --out r.json --format json").result().run.commit, "abc");
  EXPECT_EQ(run("run --resume --out r.json", R"(sed -i 's/"cxx": "/&other /' r.json;)").code, 2);
}

TEST_F(Outputs, AFileKeepsItsMode) {
  for (const std::string& command : {"run" + small, quick_gate}) {
    ASSERT_EQ(run(command + "--out a.json", "touch a.json; chmod 600 a.json;").code, 0);
    EXPECT_EQ(shell("stat -c %a a.json").out, "600\n");
  }
}

TEST_F(Outputs, AFolderThatCannotBeWrittenIsFoundBeforeTheWork) {
  if (geteuid() == 0) GTEST_SKIP() << "root may write to any folder";
  const Finished finished = run(quick_gate + "--out d/g.md", "mkdir d; touch d/g.md; chmod 555 d;");
  chmod((folder / "d").c_str(), 0755);
  EXPECT_EQ(finished.code, 4);
  EXPECT_EQ(finished.out, "");
}

TEST_F(Outputs, ClosedAndBrokenStreamsCostNoFile) {
  EXPECT_EQ(run(quick_gate + "--out closed.md 2>&- <&-").code, 0);
  EXPECT_EQ(run(quick_gate + "--out broken.md >&3 2>&3", "exec 3> >(true); wait $!;").code, 4);
  for (const char* name : {"closed.md", "broken.md"})
    EXPECT_THAT(folder.read(name), HasSubstr("triad/serial"));
}

TEST_F(Outputs, WaitingForAPipesReaderCanBeInterrupted) {
  const pid_t child = start("run" + small + "--out pipe", "mkfifo pipe;");
  // Until the kernel shows the wait, or for two seconds where it hides that.
  for (int tries = 0;
       tries < 200 && shell("grep -q partner /proc/" + std::to_string(child) + "/wchan").code != 0;
       ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  kill(child, SIGTERM);
  EXPECT_EQ(wait_for(child).code, 143);
}

TEST_F(Outputs, AGateGoesOnAfterBeingStoppedAndContinued) {
  const pid_t child =
      start_shell("exec setsid " + self + "gate --calibrate" + small + "--budget 1000 >log 2>&1");
  ASSERT_TRUE(eventually([&] {
    return !shell("cat /proc/" + std::to_string(child) + "/task/*/children").out.empty();
  }));
  for (int turn = 0; turn < 300; ++turn) {
    for (const int signal : {SIGSTOP, SIGCONT}) {
      kill(-child, signal);
      std::this_thread::sleep_for(std::chrono::microseconds(500 + 37 * (turn % 50)));
    }
  }
  kill(child, SIGINT);
  EXPECT_EQ(wait_for(child).code, 130);
}

}  // namespace
}  // namespace portbench::test
