#include "portbench/plan/sizing.hpp"

#include <algorithm>

#include "portbench/base/errors.hpp"

namespace portbench::plan {
namespace {

/// A floor for processors whose cache is tiny.
constexpr std::int64_t least_array_bytes = std::int64_t{64} << 20U;

/// A GPU moves four caches' worth in 0.1 ms, of which starting and ending take a few percent.
constexpr std::int64_t least_gpu_elements = std::int64_t{1} << 28U;

/// The largest size, up to `most`, whose traffic `fits`; at least 1. A kernel's arrays may grow
/// with any power of its size, so this searches.
template <class Fits>
std::int64_t largest_size(std::int64_t most, Case trial, const KernelSpec& kernel,
                          const Fits& fits) {
  const auto size_fits = [&](std::int64_t size) {
    try {
      trial.extents = extents_for(size, trial.rank.value_or(1), kernel);
      return fits(kernel.traffic(trial));
    } catch (const base::UsageError&) {
      return false;  // its bytes overflow
    }
  };
  // From below, so that a kernel's own arithmetic never meets a size far beyond the memory.
  std::int64_t low = 1;
  constexpr std::int64_t step = 64;
  while (low <= most / step && size_fits(step * low)) low *= step;
  if (low > most / step && (most <= 1 || size_fits(most))) return most;
  most = std::min(most, step * low);
  while (most - low > 1) {
    const std::int64_t middle = low + (most - low) / 2;
    (size_fits(middle) ? low : most) = middle;
  }
  return low;
}

/// The largest size, up to `most`, at which the case takes no more than `bytes` of memory.
std::int64_t elements_within(std::int64_t bytes, std::int64_t most, const Case& wanted,
                             const KernelSpec& kernel) {
  return largest_size(most, wanted, kernel, [&](const bench::Traffic& traffic) {
    return traffic.footprint_bytes <= bytes;
  });
}

std::int64_t automatic_elements(const Case& wanted, const KernelSpec& kernel, const Memory& memory,
                                std::optional<std::int64_t> budget_bytes) {
  const int width = bench::element_bytes(wanted.type);
  const std::int64_t array_bytes = std::max(
      cache_multiple * memory.cache_bytes.value_or(assumed_cache_bytes), least_array_bytes);
  const std::int64_t elements =
      std::max((array_bytes + width - 1) / width, memory.on_gpu ? least_gpu_elements : 0);
  const std::int64_t allowed = std::min(memory.total_bytes / 2, budget_bytes.value_or(INT64_MAX));
  const std::int64_t size =
      kernel.auto_elements ? *kernel.auto_elements : size_for_array(elements, wanted, kernel);
  return elements_within(allowed, size, wanted, kernel);
}

}  // namespace

Extents extents_for(std::int64_t elements, int rank, const KernelSpec& kernel) {
  const Extents& fixed = kernel.fixed_extents;
  for (const std::int64_t extent : fixed)
    elements = elements / extent + (elements % extent != 0 ? 1 : 0);
  Extents extents = choose_extents(elements, rank - static_cast<int>(fixed.size()));
  extents.insert(extents.end(), fixed.begin(), fixed.end());
  return extents;
}

std::int64_t size_for_array(std::int64_t elements, const Case& wanted, const KernelSpec& kernel) {
  const std::int64_t bytes = elements * bench::element_bytes(wanted.type);
  const auto size_up_to = [&](std::int64_t limit) {
    return largest_size(elements, wanted, kernel, [&](const bench::Traffic& traffic) {
      return traffic.array_bytes.value_or(0) < limit;
    });
  };
  // An array that is only a little larger than the size, as with a halo, changes nothing.
  return size_up_to(2 * bytes) == elements ? elements : size_up_to(bytes) + 1;
}

Memory memory_of(const Case& wanted, const Machine& machine) {
  if (wanted.device) {
    const machine::Gpu* const gpu = machine.find_gpu(*wanted.device);
    if (gpu == nullptr) return {.on_gpu = true};
    return {gpu->memory_bytes, gpu->cache_bytes, gpu->peak_bytes_per_second, true};
  }
  return {machine.cpu.memory_bytes, machine.cpu.cache_bytes, machine.cpu.peak_bytes_per_second};
}

std::vector<machine::CacheLevel> reachable_caches(const Case& wanted, int threads,
                                                  const Machine& machine) {
  const machine::Gpu* const gpu = machine.find_gpu(wanted.device.value_or(-1));
  if (wanted.device && gpu == nullptr) return {};
  return machine::reachable_caches(machine.cpu, gpu, threads);
}

std::vector<Size> cache_sweep(const Case& wanted, const KernelSpec& kernel,
                              const Machine& machine) {
  constexpr std::int64_t first = 4096;
  Case smallest = wanted;
  smallest.extents = {first};
  const int threads = kernel.traffic(smallest).needs_one_thread ? 1 : INT32_MAX;
  std::int64_t cache = assumed_cache_bytes;
  for (const machine::CacheLevel& level : reachable_caches(wanted, threads, machine))
    cache = std::max(cache, level.bytes);
  const std::int64_t room = std::max(memory_of(wanted, machine).total_bytes / 2, first);
  std::vector<Size> sizes;
  for (std::int64_t bytes = first; bytes < 2 * cache_multiple * cache && bytes <= room; bytes *= 2)
    sizes.push_back({Size::Kind::bytes, bytes});
  return sizes;
}

Extents resolve_size(const Size& size, const Case& wanted, const KernelSpec& kernel,
                     const Memory& memory, std::optional<std::int64_t> budget_bytes) {
  std::int64_t elements = size.count;
  if (size.kind == Size::Kind::bytes) {
    elements = size.count / bench::element_bytes(wanted.type);
  } else if (size.kind == Size::Kind::share) {
    const auto bytes =
        static_cast<std::int64_t>(static_cast<double>(memory.total_bytes) * size.percent / 100);
    elements = elements_within(bytes, bytes, wanted, kernel);
  } else if (size.kind == Size::Kind::automatic) {
    elements = automatic_elements(wanted, kernel, memory, budget_bytes);
  }
  return extents_for(elements, wanted.rank.value_or(1), kernel);
}

}  // namespace portbench::plan
