#include "portbench/kernels/allocator/audit.hpp"
#include "support/fixtures.hpp"

namespace portbench::kernels {
namespace {

using namespace test;

std::string finding(const std::vector<std::uintptr_t>& addresses) {
  const bench::Outcome outcome = verify_addresses(addresses, {.bytes = 48}, {1024, 256});
  return outcome.passed() ? "" : outcome.mismatch->what;
}

TEST(Audit, FindsEachWayInWhichABlockCanLieWrong) {
  EXPECT_EQ(finding({1072, 0, 1024, 1232}), "");
  EXPECT_THAT(finding({1032}), HasSubstr("misalignment"));
  EXPECT_THAT(finding({1008}), HasSubstr("offset in the pool"));
  EXPECT_THAT(finding({1248}), HasSubstr("offset in the pool"));
  EXPECT_THAT(finding({1056, 1200, 1024}), HasSubstr("overlap"));
  EXPECT_THAT(finding({1024, 1024}), HasSubstr("overlap"));
}

TEST(Requests, MixedDrawsTheSevenPowersOfTwoEvenly) {
  std::map<std::size_t, int> counts;
  for (Index request = 0; request < 70'000; ++request) ++counts[RequestSizes{.key = 3}(request)];
  ASSERT_EQ(counts.size(), 7);
  for (std::size_t bytes = 16; bytes <= 1024; bytes *= 2) EXPECT_NEAR(counts[bytes], 10'000, 400);
}

TEST(AllocatorPlan, GivesAGpusMallocFewerThreadsUnlessTheUserSaysHowMany) {
  const plan::Plan usual = plan_for("backend=cuda kernel=alloc impl=all param=bytes=64", 1);
  ASSERT_EQ(usual.groups.size(), 2);
  EXPECT_EQ(usual.groups[0].cases.size(), 2);
  EXPECT_EQ(usual.groups[0].cases[0].spec.elements(), 1 << 20);
  EXPECT_EQ(usual.groups[1].cases[0].spec.id, "alloc/cuda/malloc/rank=1/size=auto/bytes=64");
  EXPECT_EQ(usual.groups[1].cases[0].spec.elements(), 1 << 12);
  EXPECT_FALSE(usual.groups[1].needs_own_process());

  const plan::Plan asked =
      plan_for("backend=cuda kernel=alloc impl=all param=bytes=64 size=2^20", 1);
  ASSERT_EQ(asked.groups.size(), 1);
  EXPECT_TRUE(asked.groups[0].needs_own_process());
}

TEST(AllocatorPlan, KeepsALargeHostHeapFromOtherCases) {
  const auto is_alone = [](const std::string& flags) {
    return plan_for("backend=serial kernel=alloc param=bytes=1024 " + flags)
        .groups.at(0)
        .needs_own_process();
  };
  EXPECT_TRUE(is_alone("impl=malloc"));
  EXPECT_FALSE(is_alone("impl=malloc size=100"));
  EXPECT_FALSE(is_alone("impl=tuned"));
}

TEST(AllocatorPlan, TakesBytesAsCountsSizesOrMixed) {
  std::vector<std::string> values;
  for (const auto& planned :
       cases_of(plan_for("backend=serial kernel=churn param=bytes=2^5,4KiB,Mixed,4096")))
    values.push_back(planned.spec.params.at("bytes"));
  EXPECT_THAT(values, ElementsAre("32", "4096", "mixed"));
  EXPECT_THAT(complaint([] { plan_for("kernel=churn param=bytes=mixd"); }), HasSubstr("mixed"));
  EXPECT_THAT(complaint([] { plan_for("kernel=churn param=bytes=1MiB"); }), HasSubstr("65536"));
}

}  // namespace
}  // namespace portbench::kernels
