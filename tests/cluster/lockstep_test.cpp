#include <mutex>

#include "portbench/cluster/together.hpp"
#include "support/fake_link.hpp"

namespace portbench::test {
namespace {

using results::Status;

TEST(Lockstep, NoneSamplesBeforeAllAreReadyAndAllGoOnUntilTheLastHasEnough) {
  std::array<FakeLink, 3> links;
  links[2].noise = 0.5;  // it needs many more samples than the others
  std::array<results::CaseResult, 3> results;
  std::array<int, 3> samples{};
  std::mutex mutex;
  cluster::in_lockstep(links.size(), [&](std::size_t member, measure::Lockstep& lockstep) {
    links[member].meddle = [&, member](const Request& request, measure::Reply&) {
      const std::scoped_lock lock(mutex);
      samples[member] += request.op == Op::sample ? 1 : 0;
      EXPECT_LE(std::ranges::max(samples) - std::ranges::min(samples), 1);
    };
    results[member] = links[member].measure("max_time=9", lockstep)[0];
    lockstep.next_group();
  });
  EXPECT_EQ(results[0].seconds->sample_count(), 100);
  EXPECT_GT(results[2].seconds->sample_count(), 300);
  EXPECT_EQ(samples[0], samples[2]);
}

TEST(Lockstep, AFailureAtAnyStepHoldsNobodyUp) {
  for (int fatal_request = 0; fatal_request < 25; ++fatal_request) {
    std::array<FakeLink, 3> links;
    links[1].meddle = [&](const Request&, measure::Reply&) {
      if (std::ssize(links[1].requests) == fatal_request + 1)
        throw measure::WorkerLost("it crashed");
    };
    std::array<std::ptrdiff_t, 3> passed{};
    cluster::in_lockstep(links.size(), [&](std::size_t member, measure::Lockstep& lockstep) {
      for (int group = 0; group < 2; ++group) {
        const auto results =
            links[member].measure("impl=tuned,raw samples=3 processes=2", lockstep);
        passed[member] += std::ranges::count(results, Status::passed, &results::CaseResult::status);
        lockstep.next_group();
      }
    });
    EXPECT_THAT(passed, ElementsAre(4, testing::Ge(2), 4)) << fatal_request;
  }
}

TEST(Lockstep, OneThatThrowsLeavesTheOthersToFinish) {
  int groups = 0;
  EXPECT_THROW(cluster::in_lockstep(2,
                                    [&](std::size_t member, measure::Lockstep& lockstep) {
                                      if (member == 0) throw base::RunError("the disk is full");
                                      for (; groups < 3; ++groups) lockstep.next_group();
                                    }),
               base::RunError);
  EXPECT_EQ(groups, 3);
}

TEST(RankPlan, KeepsTheCasesOfAGpuThatItLacks) {
  const plan::Request request({flags("kernel=dot")});
  const plan::Plan plan = plan::make_plan(request, catalog(), example_machine(0),
                                          {.needs_gpu = true, .keeps_failures = true});
  EXPECT_EQ(ids_of(plan), ids_of(plan_for("kernel=dot", 1)));
  EXPECT_EQ(plan.count(plan::PlannedCase::Fate::fail), 1);
}

TEST(ProcurementPlan, SweepsThreadsAndLeavesSerialOut) {
  EXPECT_THAT(ids_of(plan_for("kernel=launch backend=parallel threads=sweep")),
              ElementsAre(HasSubstr("openmp/tuned/threads=1/"), HasSubstr("threads=2/"),
                          HasSubstr("threads=4/"), HasSubstr("threads=8/")));
  const plan::Plan plan =
      plan::make_plan(request_for("procurement", {}), catalog(), example_machine(1));
  for (const plan::Group& group : plan.groups) {
    const bench::Case& spec = group.cases.front().spec;
    if (spec.kernel != "triad") continue;
    EXPECT_GE(group.sampling.samples, 100);
    EXPECT_GE(spec.elements() * bench::element_bytes(spec.type),
              4 * (spec.device ? 50 : 32) * mebibyte);
  }
}

}  // namespace
}  // namespace portbench::test
