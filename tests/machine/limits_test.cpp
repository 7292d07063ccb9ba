#include "portbench/machine/limits.hpp"

#include "portbench/portable/backend/host/processor.hpp"
#include "support/fixtures.hpp"

namespace portbench::test {
namespace {

class Limits : public testing::Test {
 protected:
  Limits() {
    root.write("proc/meminfo", "MemTotal:  8000 kB\nMemFree: 1 kB\nMemAvailable:  6000 kB\n");
  }
  TemporaryFolder root;
};

TEST_F(Limits, AreTheKernelsWithoutACgroup) {
  const machine::Limits limits = machine::read_limits(root.path());
  EXPECT_EQ(limits.memory_bytes, 8000 * 1024);
  EXPECT_EQ(limits.available_bytes, 6000 * 1024);
  EXPECT_FALSE(limits.quota_cores);
}

TEST_F(Limits, FollowAnAncestorInVersion2AndCountItsCacheAsFree) {
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/job/memory.max", "1000000\n");
  root.write("sys/fs/cgroup/job/memory.current", "700000\n");
  root.write("sys/fs/cgroup/job/memory.stat",
             "anon 200000\ninactive_file 400000\nactive_file 100000\n");
  root.write("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
  const machine::Limits limits = machine::read_limits(root.path());
  EXPECT_EQ(limits.memory_bytes, 1'000'000);
  EXPECT_EQ(limits.available_bytes, 800'000);
  EXPECT_EQ(limits.quota_cores, 2.5);
}

TEST_F(Limits, FollowAContainersMountInVersion1) {
  root.write("proc/self/cgroup", "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "500000\n");
  root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  const machine::Limits limits = machine::read_limits(root.path());
  EXPECT_EQ(limits.available_bytes, 400'000);
  EXPECT_EQ(limits.quota_cores, 0.5);
}

TEST(DefaultThreads, AreTheCoresWithinTheQuota) {
  EXPECT_EQ((machine::Cpu{.cores = 8, .hardware_threads = 16}.default_threads()), 8);
  EXPECT_EQ((machine::Cpu{.cores = 8, .quota_cores = 2.5}.default_threads()), 2);
  EXPECT_EQ((machine::Cpu{.cores = 8, .quota_cores = 0.5}.default_threads()), 1);
}

TEST(SystemSettings, AreReadOrUnknown) {
  const test::TemporaryFolder root;
  EXPECT_EQ(machine::read_governor(root.path()), "");
  EXPECT_EQ(machine::read_huge_pages(root.path()), "");
  root.write("sys/devices/system/cpu/cpufreq/policy0/scaling_governor", "powersave\n");
  root.write("sys/devices/system/cpu/cpufreq/policy1/scaling_governor", "performance\n");
  root.write("sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never\n");
  EXPECT_EQ(machine::read_governor(root.path()), "performance, powersave");
  EXPECT_EQ(machine::read_huge_pages(root.path()), "madvise");
}

TEST(SharedCache, ThreadsCountOnlyTheCachesThatTheyMustReach) {
  const TemporaryFolder folder;
  EXPECT_EQ(detail::SharedCache::read(folder.path()).bytes_for(64), 32U << 20U);
  folder.write("cache/index3/size", "16384K\n");
  folder.write("cache/index3/shared_cpu_map", "00ff,00000000,000000ff\n");
  folder.write("topology/thread_siblings", "0001,00000000,00000001\n");
  const auto cache = detail::SharedCache::read(folder.path());
  EXPECT_EQ(cache.bytes_for(8), 16U << 20U);
  EXPECT_EQ(cache.bytes_for(9), 32U << 20U);
}

}  // namespace
}  // namespace portbench::test
