#include "portbench/results/result_file.hpp"
#include "support/fixtures.hpp"
#include "support/logs.hpp"
#include "support/results.hpp"

namespace portbench::test {
namespace {

using results::Status;

const std::string nvbandwidth_text = R"(nvbandwidth Version: v0.8
CUDA Runtime Version: 12040
Driver Version: 550.54.15

node01
Device 0: Example GPU (00000000:01:00)
Device 1: Example GPU (00000000:02:00)

Running host_to_device_memcpy_ce.
memcpy CE CPU(row) -> GPU(column) bandwidth (GB/s)
           0         1
 0     52.50     26.25

SUM host_to_device_memcpy_ce 78.75

Running device_to_device_latency_sm.
Device to Device Latency SM GPU(row) <-> GPU(column) (ns)
           0         1
 0       N/A    700.00
 1    750.00       N/A
)";

TEST(Nvbandwidth, ItsCopiesStandForOurTransfer) {
  const results::Result result = parse_any_result(nvbandwidth_text);
  ASSERT_EQ(result.cases.size(), 4);
  EXPECT_EQ(result.machine.host, "node01");
  EXPECT_EQ(result.machine.gpus.at(1).name, "Example GPU");
  EXPECT_EQ(result.machine.gpus.at(1).driver_release, "550.54.15");
  EXPECT_DOUBLE_EQ(result.cases[1].bytes_per_second().value(), 26.25e9);
  EXPECT_EQ(
      result.cases[0].stands_for,
      ids_of(
          plan_for("backend=cuda kernel=transfer param=direction=to_device param=memory=pinned", 1))
          .at(0));
  EXPECT_EQ(result.cases[3].spec.id, "device_to_device_latency_sm/cuda/nvbandwidth/peer=0");
  EXPECT_DOUBLE_EQ(result.cases[3].seconds->median, 750e-9);
  EXPECT_TRUE(is_accepted(
      judged(nvbandwidth_text, R"("kernel": "transfer", "min": "26 GB/s", "devices": 2)")));
  EXPECT_TRUE(is_refused(judged(nvbandwidth_text, R"("kernel": "transfer", "min": "27 GB/s")")));
  EXPECT_TRUE(is_accepted(
      judged(nvbandwidth_text, R"("id": "*latency*", "max_time": "750 ns", "devices": 2)")));
}

TEST(Nvbandwidth, ACutOrFailedTestIsNoSmallerOne) {
  for (const char* end : {"Device to Device", " 1    750", "0.00       N/A"}) {
    const std::string text = nvbandwidth_text.substr(0, nvbandwidth_text.find(end));
    EXPECT_EQ(parse_any_result(text).cases.back().status, Status::error) << end;
  }
  EXPECT_EQ(parse_any_result(
                nvbandwidth_text +
                "Running device_local_copy.\n Invalid value when checking the pattern at 0x7\n")
                .cases.back()
                .status,
            Status::wrong);
  EXPECT_EQ(parse_any_result(R"({"nvbandwidth": {"error": "no driver"}})").cases.at(0).status,
            Status::error);
  const std::string broken_link = base::replaced(nvbandwidth_text, "750.00", "N/A");
  EXPECT_FALSE(is_accepted(judged(broken_link, R"("id": "*latency*", "max_time": "1 us")")));
}

TEST(Nvbandwidth, ATestInBothDirectionsHasThreeMatrices) {
  const auto cases =
      parse_any_result(R"~({"nvbandwidth": {"testcases": [{"name": "both", "status": "Passed",
    "bandwidth_description": "memcpy CE CPU(row) <-> GPU(column) Total bandwidth (GB/s)",
    "bandwidth_matrix": [["20"], ["30"], ["50"]]}]}})~")
          .cases;
  ASSERT_EQ(cases.size(), 3);
  EXPECT_EQ(cases[2].spec.id, "both/cuda/nvbandwidth/part=total");
  EXPECT_DOUBLE_EQ(cases[2].bytes_per_second().value(), 50e9);
}

TEST(Nvbench, AStateIsACaseAndAnExceptionIsNoSkip) {
  const std::string text =
      R"({"devices": [{"id": 1, "name": "G", "number_of_sms": 9, "ecc_state": true}],
    "benchmarks": [{"name": "copy", "states": [
      {"name": "Device=1 T=F32 Mode=Very fast", "device": 1, "summaries": [
        {"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": "0.002"}]},
        {"tag": "nv/cold/bw/global/bytes_per_second", "data": [{"name": "value", "value": "1e12"}]}]},
      {"name": "Device=1 T=I8", "device": 1, "is_skipped": true, "skip_reason": "Unexpected error: bad_alloc"}]}]})";
  const auto cases = parse_any_result(text).cases;
  EXPECT_EQ(cases.at(0).spec.id, "copy/T=F32/Mode=Very fast");
  EXPECT_EQ(cases[0].bytes, 2'000'000'000);
  EXPECT_EQ(cases.at(1).status, Status::error);
  EXPECT_TRUE(
      judged(text, R"("kernel": "copy", "param": {"T": "F32"}, "min": "1 TB/s", "ecc": true)")
          .verdicts.at(0)
          .passed());
}

TEST(Hyperfine, BothVersionsGiveTheirTimesAndFailures) {
  const auto cases = parse_any_result(R"({"results": [
    {"command": "a", "times": [1, 3, 2], "exit_codes": [0, 0, 0]},
    {"command": "a", "times": [1, 1], "exit_codes": [0, null]},
    {"command": "b", "measurements": [{"time_wall_clock": {"value": 4, "unit": "second"}, "exit_code": 0}]}]})")
                         .cases;
  EXPECT_EQ(cases.at(0).seconds->median, 2);
  EXPECT_EQ(cases.at(1).spec.id, "a (2)");
  EXPECT_EQ(cases[1].reason, "1 of 2 runs failed, the first by a signal");
  EXPECT_EQ(cases.at(2).seconds->median, 4);
}

TEST(Recognition, TextAroundJsonIsNotedOrNamedAsUnread) {
  const std::string json = R"({"context": {}, "benchmarks": [{"name": "f}", "real_time": 1}]})";
  const results::Result noted = parse_any_result("hello\n" + json + "\nbye\n");
  EXPECT_EQ(noted.cases.size(), 1);
  EXPECT_THAT(noted.notes, ElementsAre(HasSubstr("line 1"), HasSubstr("line 3")));
  EXPECT_THAT(noted.unread, testing::IsEmpty());
  for (const std::string& more : {json, std::string("Segmentation fault"), stream_log(100)}) {
    const results::Result result = parse_any_result(base::join({json, more}, "\n"));
    EXPECT_THAT(results::parse_result(results::to_json(result)).unread,
                ElementsAre(HasSubstr("line 2")));
  }
}

}  // namespace
}  // namespace portbench::test
