#include "portbench/machine/nvml.hpp"
#include "support/fixtures.hpp"

namespace portbench::test {
namespace {

TEST(GpuState, EachReasonForALowClockIsNamed) {
  EXPECT_THAT(machine::throttle_reasons_in(0x1), testing::IsEmpty());
  EXPECT_THAT(machine::throttle_reasons_in(0x113),
              ElementsAre("a clock setting", HasSubstr("sync boost"), "its display clock"));
  EXPECT_THAT(machine::throttle_reasons_in(0x8020),
              ElementsAre("heat", HasSubstr("unknown reason (NVML's mask 0x8000)")));
}

TEST(GpuState, AMigInstanceHasNoPeak) {
  machine::Gpu whole = example_machine(1).gpus[0];
  machine::Gpu by_mode = whole;
  machine::Gpu by_name = whole;
  by_name.name += " MIG 1g.10gb";
  machine::mark_if_mig(whole, false);
  machine::mark_if_mig(by_mode, true);
  machine::mark_if_mig(by_name, false);
  EXPECT_TRUE(!whole.is_mig && whole.peak_bytes_per_second);
  EXPECT_TRUE(by_mode.is_mig && !by_mode.peak_bytes_per_second);
  EXPECT_TRUE(by_name.is_mig && !by_name.peak_bytes_per_second);
}

}  // namespace
}  // namespace portbench::test
