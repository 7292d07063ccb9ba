#include "support/gpu.hpp"
#include "support/process.hpp"

namespace portbench::test {
namespace {

class Validate : public Program, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    if (catalog().backend(GetParam()).is_gpu) {
      SKIP_WITHOUT_GPU();
    }
  }

  Finished validate(const std::string& arguments) const {
    return run("validate " + arguments + " --backend " + GetParam());
  }
};

TEST_P(Validate, Passes) {
  const Finished finished = validate("");
  EXPECT_EQ(finished.code, 0) << finished.out << finished.err;
  for (const bench::KernelSpec& kernel : catalog().kernels()) {
    if (kernel.default_impl(GetParam()) == nullptr) continue;
    EXPECT_THAT(finished.out, HasSubstr("\n" + kernel.name + " "));
  }
  EXPECT_THAT(finished.out, HasSubstr("view rules"));
}

TEST_P(Validate, CatchesEveryPlantedFault) {
  const Finished finished = validate("--self-test --format json");
  EXPECT_EQ(finished.code, 0);
  const results::SelfTest faults = finished.result().self_test.value();
  EXPECT_GE(faults.planted, 5 * catalog().kernels().size());
  EXPECT_EQ(faults.caught, faults.planted);
}

TEST_P(Validate, AFailurePrintsACommandThatRepeatsIt) {
  const Finished finished =
      validate("--kernel relayout --extents 5x7 --inject-fault element --format json");
  EXPECT_EQ(finished.code, 3);
  const results::CaseResult failed = finished.result().cases.back();
  const Finished again = run(failed.repeat.substr(failed.repeat.find(' ')));
  EXPECT_EQ(again.code, 3);
  EXPECT_THAT(again.out, testing::AllOf(HasSubstr(failed.repeat), HasSubstr("1 wrong.")));
}

INSTANTIATE_TEST_SUITE_P(On, Validate, testing::Values("serial", "openmp", "cuda"),
                         [](const auto& backend) { return std::string(backend.param); });

TEST_F(Program, ValidateSkipsABaselineWhoseLibraryIsMissingUnlessItIsNamed) {
  const std::string selection = "validate --backend serial --kernel dot --size 9 --rank 1";
  const Finished all = run(selection, "PORTBENCH_CBLAS=absent.so");
  EXPECT_EQ(all.code, 0) << all.out;
  EXPECT_THAT(all.out, HasSubstr("skipped"));
  const Finished named = run(selection + " --impl cblas", "PORTBENCH_CBLAS=absent.so");
  EXPECT_EQ(named.code, 4);
  EXPECT_THAT(named.out, HasSubstr("absent.so"));
}

}  // namespace
}  // namespace portbench::test
