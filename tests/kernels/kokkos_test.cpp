#include <set>

#include "support/process.hpp"

namespace portbench::test {
namespace {

using results::Status;

class Kokkos : public Program {
 protected:
#ifdef PORTBENCH_KOKKOS_EXECUTABLE
  const std::string executable = "'" PORTBENCH_KOKKOS_EXECUTABLE "' ";
#else
  void SetUp() override { GTEST_SKIP() << "this build has no Kokkos"; }
  const std::string executable;
#endif
};

TEST_F(Kokkos, RunsBesideOursUnderTheSameChecks) {
  const results::Result result = shell(executable +
                                       "run --backend serial --kernel all --impl tuned,kokkos "
                                       "--size 3000 --samples 2 --format json")
                                     .result();
  EXPECT_TRUE(result.build.libraries.contains("kokkos"));
  std::set<std::string> passed;
  for (const results::CaseResult& each : result.cases) {
    if (each.spec.impl == "kokkos" && each.status == Status::passed)
      passed.insert(each.spec.kernel);
    // Its vector's lower_bound misses both ends, which must show as a wrong answer and no speed.
    const bool is_known_wrong = each.spec.impl == "kokkos" && each.spec.kernel == "search";
    if (is_known_wrong && each.status != Status::skipped) {
      EXPECT_TRUE(each.status == Status::wrong && !each.seconds);
    } else {
      EXPECT_THAT(each.status, testing::AnyOf(Status::passed, Status::skipped))
          << each.spec.id << ": " << each.reason;
    }
  }
  EXPECT_THAT(passed,
              testing::IsSupersetOf({"axpby", "dot", "chain", "triad", "launch", "relayout",
                                     "resize", "gather", "subview", "alloc", "churn", "exhaust"}));
}

TEST_F(Kokkos, GivesRightAnswersOnAwkwardShapesAndItsFaultsAreCaught) {
  const std::string selection =
      " --backend serial --kernel blas,stream,gather,scatter,subview,small_matrix,alloc --impl "
      "kokkos";
  EXPECT_EQ(shell(executable + "validate" + selection).code, 0) << folder.read("stdout");
  EXPECT_EQ(shell(executable + "validate --self-test" + selection).code, 0)
      << folder.read("stdout");
}

TEST_F(Program, SaysHowToGetKokkos) {
  if (run("list --kernel dot --impl all").out.find("kokkos") != std::string::npos)
    GTEST_SKIP() << "this build has it";
  const Finished finished = run("run --kernel dot --impl kokkos");
  EXPECT_EQ(finished.code, 4);
  EXPECT_THAT(finished.err, HasSubstr("Kokkos_ROOT"));
}

}  // namespace
}  // namespace portbench::test
