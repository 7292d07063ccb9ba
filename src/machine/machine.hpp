#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace portbench::machine {

struct CacheLevel {
  int level = 0;
  std::int64_t bytes = 0;  ///< of each
  int count = 0;
};

/// The processors that this process may use.
struct Cpu {
  std::string model;
  std::string architecture;
  int cores = 0;
  int hardware_threads = 0;
  int numa_nodes = 0;
  std::optional<double> quota_cores;        ///< the cgroup's share of processor time
  std::optional<std::int64_t> cache_bytes;  ///< all the last-level caches together
  int caches = 0;                           ///< how many that is
  std::int64_t memory_bytes = 0;            ///< the machine's, or the cgroup's limit if lower
  std::optional<double> peak_bytes_per_second;

  std::vector<CacheLevel> cache_levels;  ///< for data
  int sockets = 0;
  std::optional<std::int64_t> memory_limit_bytes;  ///< the cgroup's, if it is below the machine's
  std::string governor;
  std::string huge_pages;
  std::string instructions;  ///< that the timed loops of all implementations use

  /// One thread a core, within the quota.
  int default_threads() const;
};

struct Gpu {
  int index = 0;
  std::string name;
  std::string uuid;
  std::string architecture;
  std::string driver;  ///< the newest CUDA version that the driver supports
  int multiprocessors = 0;
  std::int64_t memory_bytes = 0;
  std::int64_t cache_bytes = 0;
  bool ecc = false;
  std::optional<double> peak_bytes_per_second;
  std::string obstacle;  ///< why this build cannot use it; empty if it can

  // From NVML.
  std::string driver_release;
  std::optional<double> core_hertz;  ///< the highest
  std::optional<double> memory_hertz;
  std::optional<double> power_limit_watts;
  bool is_mig = false;              ///< it is one instance of a divided GPU, and has no peak
  std::optional<int> f32_over_f64;  ///< how many times faster its f32 arithmetic is

  /// A file that gives the multiprocessors gives `ecc` too.
  bool tells_ecc() const { return multiprocessors > 0; }
};

struct Machine {
  std::string label;
  std::string host;
  std::string os;
  Cpu cpu;
  std::vector<Gpu> gpus;
  std::string gpu_obstacle;  ///< why there are no GPUs

  /// Why GPU `index` cannot be used, and what to do; empty if it can.
  std::string obstacle_for_gpu(int index) const;
  const Gpu* find_gpu(int index) const;
};

/// CUDA gives an instance the memory clock of the whole GPU, so this also drops the peak.
void mark_if_mig(Gpu& gpu, bool is_in_mig_mode);

Machine describe_machine();

}  // namespace portbench::machine
