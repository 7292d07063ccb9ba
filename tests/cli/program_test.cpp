#include <sched.h>

#include <set>

#include "portbench/results/result_file.hpp"
#include "support/gpu.hpp"
#include "support/process.hpp"

namespace portbench::test {
namespace {

using results::Status;

const std::string small = "run --size 5000 --samples 2 --format json ";

void expect_all_pass(const Finished& finished) {
  ASSERT_EQ(finished.code, 0) << finished.err;
  const results::Result result = finished.result();
  EXPECT_GT(result.cases.size(), 100);
  for (const results::CaseResult& each : result.cases) {
    if (each.status == Status::skipped &&
        (each.spec.impl == "cblas" || each.spec.impl.starts_with("cub")))
      continue;
    ASSERT_EQ(each.status, Status::passed) << each.spec.id << ": " << each.reason;
    EXPECT_GT(each.check->checked, 0);
    EXPECT_THAT(each.seconds->samples, ElementsAre(testing::SizeIs(2)));
  }
}

TEST_F(Program, RunsEveryKernelAndImplementationOnTheCpu) {
  expect_all_pass(run(small + "--backend serial,openmp --kernel all --impl all"));
}

TEST_F(Program, RunsEveryKernelAndImplementationOnAGpu) {
  SKIP_WITHOUT_GPU();
  expect_all_pass(
      run(small + "--backend cuda --kernel all --impl all --type f32,f64 --cache warm,cold"));
}

TEST_F(Program, ASkippedImplementationCostsTheOthersNothing) {
  for (const std::string selection : {"--kernel gather --impl tuned,raw",
                                      "--kernel dot --impl cblas,raw --layout stride --rank 2"}) {
    const auto cases =
        run("run --backend serial --size 1000 --samples 2 --format json " + selection)
            .result()
            .cases;
    ASSERT_EQ(cases.size(), 2);
    EXPECT_EQ(cases[0].status, results::Status::skipped);
    EXPECT_EQ(cases[1].status, results::Status::passed) << cases[1].reason;
  }
}

TEST_F(Program, KeepsItsResultFileAndExportsTheSameTable) {
  const Finished first = run("run --backend serial --kernel dot --size 100 --samples 1");
  ASSERT_EQ(first.code, 0);
  EXPECT_THAT(first.out, testing::AllOf(HasSubstr("1 passed."), Not(HasSubstr("\x1b"))));
  EXPECT_EQ(run("export results/*.json").out, first.out);
}

TEST_F(Program, InjectedWrongAnswersGiveExitCode3AndNoSpeed) {
  for (const char* fault : {"element", "nan", "tail", "noop", "overrun"}) {
    const Finished finished =
        run(small + "--backend serial --kernel axpby,dot --inject-fault " + fault);
    EXPECT_EQ(finished.code, 3) << fault;
    const results::Result result = finished.result();
    EXPECT_EQ(result.run.injected_fault, fault);
    for (const results::CaseResult& each : result.cases)
      EXPECT_TRUE(each.status == Status::wrong && !each.seconds) << fault;
  }
}

TEST_F(Program, ACrashOrAHangIsAnErrorAndTheRunGoesOn) {
  const std::string two = small + "--backend serial --kernel axpby,dot --inject-fault ";
  for (const auto& [fault, reason] :
       {std::pair{"crash", "crashed"}, {"hang --timeout 0.3", "timed out"}}) {
    const Finished finished = run(two + fault);
    EXPECT_EQ(finished.code, 4);
    EXPECT_THAT(finished.result().cases.at(1).reason, HasSubstr(reason));
  }
}

TEST_F(Program, ACaseTooLargeGivesTheBytesNeededAndCostsOnlyItself) {
  const Finished finished =
      run("run --backend serial --kernel scale --size 2^50,10 --samples 1 --format json");
  EXPECT_EQ(finished.code, 4);
  EXPECT_THAT(finished.result().cases.at(0).reason, HasSubstr("needs 9007199254749184 bytes"));
  EXPECT_EQ(finished.result().cases.at(1).status, Status::passed);
}

TEST_F(Program, BadUsageGivesExitCode2AndLeavesNothing) {
  for (const auto& [arguments, hint] : {std::pair{"run --kernal dot", "'--kernel'"},
                                        {"rnu", "'run'"},
                                        {"", "--help"},
                                        {"run --size -5", "negative"},
                                        {"run --resume", "--out"},
                                        {"run --out r.journal", "journals"},
                                        {"run --format xml", "format"},
                                        {"export none.json", "none.json"},
                                        {"run tour extra", "'extra'"}}) {
    const Finished finished = run(arguments);
    EXPECT_EQ(finished.code, 2) << arguments;
    EXPECT_THAT(finished.err, HasSubstr(hint));
    EXPECT_EQ(finished.out, "");
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "results"));
}

TEST_F(Program, AnAbsentGpuGivesExitCode4OnlyIfItWasNamed) {
  const Finished named = run("run --backend cuda", "CUDA_VISIBLE_DEVICES=-1");
  EXPECT_EQ(named.code, 4);
  EXPECT_THAT(named.err, HasSubstr("cannot use cuda: "));
  const Finished all = run(small + "--kernel dot", "CUDA_VISIBLE_DEVICES=-1");
  EXPECT_EQ(all.code, 0);
  EXPECT_THAT(all.err, HasSubstr("leaving out cuda: "));
  EXPECT_THAT(run("devices", "CUDA_VISIBLE_DEVICES=-1").out, HasSubstr("unavailable"));
}

TEST_F(Program, AFileThatCannotBeWrittenFailsBeforeMeasuring) {
  for (const char* out : {"missing/r.json", "."}) {
    const Finished finished = run(small + "--inject-fault hang --out " + out);
    EXPECT_EQ(finished.code, 4);
    EXPECT_THAT(finished.err, HasSubstr("cannot write"));
  }
}

TEST_F(Program, AWriteThatFailsLaterKeepsTheFinishedCases) {
  EXPECT_EQ(run(small + "--backend serial --kernel blas,stream --out r.json", "ulimit -f 4;").code,
            4);
  EXPECT_FALSE(results::read_result(folder / "r.json").cases.empty());
}

TEST_F(Program, AWrongAnswerComesBeforeAFailedWrite) {
  EXPECT_EQ(run(small + "--backend serial --kernel dot >/dev/full").code, 4);
  EXPECT_EQ(run(small + "--backend serial --kernel dot --inject-fault nan >/dev/full").code, 3);
}

TEST_F(Program, WorkersGetTheWholeMaskThoughOpenMpPinsTheSupervisor) {
  cpu_set_t mask;
  ASSERT_EQ(sched_getaffinity(0, sizeof(mask), &mask), 0);
  if (CPU_COUNT(&mask) < 2) GTEST_SKIP() << "this needs two CPUs";
  const results::Result result = run(small + "--backend openmp --kernel dot --threads 2",
                                     "OMP_PLACES=threads OMP_PROC_BIND=close SECRET=x")
                                     .result();
  const std::vector<std::string>& binding = result.cases.at(0).binding;
  EXPECT_EQ(std::set(binding.begin(), binding.end()).size(), 2);
  EXPECT_EQ(result.machine.cpu.hardware_threads, CPU_COUNT(&mask));
  EXPECT_TRUE(result.run.environment.contains("OMP_PLACES"));
  EXPECT_FALSE(result.run.environment.contains("SECRET"));
}

TEST_F(Program, RecordsTheThreadsThatReallyRan) {
  const auto result =
      run(small + "--backend openmp --kernel dot --threads 3", "OMP_THREAD_LIMIT=1").result();
  EXPECT_EQ(result.cases.at(0).spec.threads, 1);
  EXPECT_THAT(result.cases[0].spec.id, HasSubstr("threads=3"));
}

TEST_F(Program, AWorkerSpeaksProtocolVersion1) {
  folder.write("requests", R"({"op":"describe"}
{"op":"sample","impl":"raw"}
nonsense
{"op":"prepare","seed":3,"case":{"id":"a","kernel":"dot","backend":"serial","type":"f32","layout":"left","rank":2,"extents":[2,3]}}
{"op":"sample","impl":"raw","runs":2,"warmups":1}
{"op":"check","impl":"raw"}
{"op":"release"}
{"op":"verify","case":{"id":"b","kernel":"view/bytes_needed","backend":"serial"}}
)");
  EXPECT_THAT(
      base::split(run("worker <requests").out, '\n'),
      ElementsAre(HasSubstr(R"("protocol":1)"), HasSubstr("no case is prepared"),
                  HasSubstr("bad request"), HasSubstr(R"("binding")"), HasSubstr(R"({"seconds":)"),
                  HasSubstr(R"("checked":6)"), "{}", "{}", ""));
}

}  // namespace
}  // namespace portbench::test
