#include "portbench/measure/group.hpp"

#include <random>

#include "portbench/measure/worker.hpp"
#include "support/fake_link.hpp"

namespace portbench::test {
namespace {

using results::Status;

std::size_t sample_count(const results::CaseResult& result) {
  return result.seconds.value().samples.at(0).size();
}

class FakeWatch final : public measure::Watch {
 public:
  void start() override {}
  measure::DeviceRecord stop() override { return record; }
  measure::DeviceRecord record{.energy = {{0.1, 0}, {0.4, 100}, {0.8, 300}, {1.2, 500}}};
};

TEST(Watching, GivesPowerOnlyOverALongEnoughWindow) {
  FakeLink link;
  FakeWatch watch;
  EXPECT_THAT(link.measure("size=1e6 samples=3", measure::Lockstep(), &watch)[0].metrics,
              testing::IsEmpty());
  const bench::Metrics metrics =
      link.measure("size=1e6 samples=3 energy=1", measure::Lockstep(), &watch)[0].metrics;
  EXPECT_DOUBLE_EQ(metrics.at("watts"), 500);
  EXPECT_DOUBLE_EQ(metrics.at("joules"), 2.5);
  EXPECT_DOUBLE_EQ(metrics.at("gb_per_second_per_watt"), 0.016 / 2.5);
  EXPECT_TRUE(link.measure("size=1e6 samples=300", measure::Lockstep(), &watch)[0].metrics.contains(
      "watts"));
  watch.record.energy.pop_back();
  EXPECT_THAT(link.measure("size=1e6 samples=3 energy=1", measure::Lockstep(), &watch)[0].metrics,
              testing::IsEmpty());
}

TEST(Watching, WarnsOfThrottling) {
  FakeLink link;
  FakeWatch watch;
  watch.record = {.throttle_reasons = {"heat"}, .lowest_core_hertz = 9e8};
  const results::CaseResult result = link.measure("samples=3", measure::Lockstep(), &watch)[0];
  EXPECT_EQ(result.warnings.at(0).code, "throttled");
  EXPECT_EQ(result.metrics.at("lowest_core_hertz"), 9e8);
}

TEST(Sampling, StopsWhenTheMedianIsTightOrTimeIsUp) {
  FakeLink link;
  EXPECT_EQ(sample_count(link.measure("max_time=0.3")[0]), 15);
  EXPECT_EQ(sample_count(link.measure("max_time=9")[0]), 100) << "enough runs to show bursts";
  link.noise = 0.5;
  EXPECT_NEAR(sample_count(link.measure("max_time=2")[0]), 200, 15);
  link.run_seconds = 10;
  EXPECT_EQ(sample_count(link.measure("")[0]), 3);
}

TEST(Sampling, TakesExactlyWhatIsAskedInEachFreshProcess) {
  FakeLink link;
  EXPECT_THAT(link.measure("samples=40 processes=3 max_time=1ms")[0].seconds->samples,
              testing::AllOf(testing::SizeIs(3), testing::Each(testing::SizeIs(40))));
  EXPECT_EQ(link.drops, 3);
}

TEST(Sampling, BatchesShortWork) {
  FakeLink link;
  link.run_seconds = 1e-8;
  link.measure("samples=1");
  EXPECT_NEAR(link.requests.end()[-3].runs, 200'000, 1);
}

TEST(Sampling, TakesImplementationsInTurnAndChecksAfterwards) {
  FakeLink link;
  link.measure("impl=tuned,raw samples=3");
  std::string order;
  for (const Request& request : link.requests)
    order += request.op == Op::sample ? request.impl[0] : (request.op == Op::check ? 'C' : '.');
  EXPECT_EQ(order, ".trtrrttrCC.");
}

TEST(Faults, ACrashCostsOnlyItsCase) {
  FakeLink link;
  link.meddle = [](const Request& request, measure::Reply&) {
    if (request.op == Op::check && request.impl == "raw") throw measure::WorkerLost("crashed");
  };
  const auto results = link.measure("impl=tuned,raw,indexed samples=4");
  EXPECT_EQ(results[1].status, Status::error);
  EXPECT_EQ(results[1].reason, "crashed");
  EXPECT_THAT(results[0].seconds->samples, ElementsAre(testing::SizeIs(4)));
  EXPECT_EQ(results[2].status, Status::passed);
}

TEST(Faults, TheTimeOutCoversTheWholeCase) {
  EXPECT_THAT(FakeLink().measure("samples=1000 timeout=2")[0].reason,
              HasSubstr("timed out after 2 s"));
}

TEST(Faults, AWrongAnswerHasNoSpeed) {
  FakeLink link;
  link.meddle = [](const Request&, measure::Reply& reply) {
    if (reply.outcome) reply.outcome->mismatch = {"y", 17, 2.25, 3.5};
  };
  const results::CaseResult result = link.measure("")[0];
  EXPECT_EQ(result.status, Status::wrong);
  EXPECT_EQ(result.reason, "y at index 17 is 3.5, expected 2.25");
  EXPECT_FALSE(result.seconds || result.bytes_per_second());
}

TEST(Faults, AMissingLibraryIsAnErrorOnlyIfItWasNamed) {
  FakeLink link;
  link.meddle = [](const Request& request, measure::Reply& reply) {
    if (request.impl == "cblas") reply = {.error = "no CBLAS", .unavailable = true};
  };
  for (const auto& each : link.measure("impl=all"))
    EXPECT_EQ(each.status, each.spec.impl == "cblas" ? Status::skipped : Status::passed);
  EXPECT_EQ(link.measure("impl=cblas").back().status, Status::error);
}

/// Its clock moves one second a run, ten an eviction, and a quarter a reading.
class FakeDevice final : public bench::Device {
 public:
  void start_timer() override { started_ = now; }
  double elapsed_seconds() override { return std::exchange(now, now + 0.25) - started_; }
  void evict_cache(std::int64_t /*bytes*/) override { now += 10, ++evictions; }
  int threads() const override { return 1; }
  std::optional<std::int64_t> free_bytes() const override { return std::nullopt; }

  double now = 0;
  int evictions = 0;

 private:
  double started_ = 0;
};

TEST(Sample, LeavesWarmUpsAndEvictionOutOfTheTime) {
  FakeDevice device;
  const bench::Run run = [&] { ++device.now; };
  EXPECT_EQ(measure::take_sample(device, run, {.runs = 8, .warmups = 2}), 1);
  EXPECT_EQ(measure::take_sample(device, run, {.runs = 3, .evict_bytes = 1}), 1);
  EXPECT_EQ(device.evictions, 3);
  EXPECT_EQ(measure::take_sample(device, run, {.runs = 8, .slowdown = 1.5}), 1.5);
  EXPECT_THROW(measure::take_sample(device, [] { throw base::RunError("failed"); }, {}),
               base::RunError);
}

}  // namespace
}  // namespace portbench::test
