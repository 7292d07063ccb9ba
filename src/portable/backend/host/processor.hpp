#pragma once

#include <cstddef>
#include <string>

// What the CPU's bulk loops must know of the processor that they run on.
namespace portbench::detail {

/// One last-level cache. A processor may have many, each for some of its cores.
struct SharedCache {
  std::size_t bytes = std::size_t{32} << 20U;  ///< typical, for a system that does not tell
  int cores = 1 << 20;

  /// From a processor's folder in sysfs. The C library gives the sum over an AMD socket, even to a
  /// virtual machine that has one of its caches.
  static SharedCache read(const std::string& folder);

  /// What so many threads, each on a core of its own, have at least.
  std::size_t bytes_for(int threads) const { return bytes * ((threads + cores - 1) / cores); }
};

std::size_t host_cache_bytes(int threads);

/// The instructions that the library's loops and the baselines' use here, such as `x86-64-v3`.
std::string loop_instructions();

/// Whether a core reads fastest in plain order. On an Ice Lake Xeon, eight streams with prefetches
/// beat that by 1.2x (dot) to 1.35x (scale). On a Zen 4 EPYC they lost up to a quarter (axpby), and
/// prefetches alone cost sums and strided loops 15%.
inline bool prefers_plain_reads() {
#ifdef __x86_64__
  return __builtin_cpu_is("amd") != 0;
#else
  return false;
#endif
}

}  // namespace portbench::detail
