#include "portbench/portable/backend/host/processor.hpp"

#include <algorithm>
#include <bit>
#include <fstream>

#include "portbench/portable/backend/host/instruction_sets.hpp"

namespace portbench::detail {
namespace {

/// Counts the processors in a mask such as "00ff,000000ff".
int count_in_mask(const std::string& file) {
  std::ifstream mask(file);
  int count = 0;
  for (unsigned word = 0; mask >> std::hex >> word; mask.ignore()) count += std::popcount(word);
  return std::max(count, 1);
}

}  // namespace

SharedCache SharedCache::read(const std::string& folder) {
  std::size_t kibibytes = 0;
  std::ifstream(folder + "/cache/index3/size") >> kibibytes;
  if (kibibytes == 0) return {};
  const int sharing = count_in_mask(folder + "/cache/index3/shared_cpu_map");
  const int siblings = count_in_mask(folder + "/topology/thread_siblings");
  return {kibibytes << 10U, std::max(sharing / siblings, 1)};
}

std::string loop_instructions() {
  const int level = instruction_level();
  return level > 0 ? "x86-64-v" + std::to_string(level) : "the compiler's default";
}

std::size_t host_cache_bytes(int threads) {
  static const SharedCache cache = SharedCache::read("/sys/devices/system/cpu/cpu0");
  return cache.bytes_for(threads);
}

}  // namespace portbench::detail
