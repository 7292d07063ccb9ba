#include "portbench/plan/sizing.hpp"

#include <algorithm>

namespace portbench::plan {
namespace {

/// A floor for processors whose cache is tiny.
constexpr std::int64_t least_array_bytes = std::int64_t{64} << 20U;

/// A GPU moves four caches' worth in 0.1 ms, of which starting and ending take a few percent.
constexpr std::int64_t least_gpu_elements = std::int64_t{1} << 28U;

/// How many elements an array has when the case takes `bytes` in all, gaps included.
std::int64_t elements_within(double bytes, bench::Case trial, const bench::KernelSpec& kernel) {
  const double each = bytes / std::max(kernel.arrays, 1) / bench::element_bytes(trial.type);
  trial.extents = extents_for(std::max<std::int64_t>(static_cast<std::int64_t>(each), 1),
                              trial.rank.value_or(1), kernel);
  const auto footprint = static_cast<double>(kernel.traffic(trial).footprint_bytes);
  return static_cast<std::int64_t>(static_cast<double>(trial.elements()) * bytes /
                                   std::max(footprint, 1.0));
}

std::int64_t automatic_elements(const bench::Case& wanted, const bench::KernelSpec& kernel,
                                const Memory& memory, std::optional<std::int64_t> budget_bytes) {
  const int width = bench::element_bytes(wanted.type);
  const std::int64_t array_bytes = std::max(
      cache_multiple * memory.cache_bytes.value_or(assumed_cache_bytes), least_array_bytes);
  const std::int64_t elements =
      std::max((array_bytes + width - 1) / width, memory.on_gpu ? least_gpu_elements : 0);
  const std::int64_t allowed = std::min(memory.total_bytes / 2, budget_bytes.value_or(INT64_MAX));
  return std::min(kernel.auto_elements.value_or(elements),
                  elements_within(static_cast<double>(allowed), wanted, kernel));
}

}  // namespace

Extents extents_for(std::int64_t elements, int rank, const bench::KernelSpec& kernel) {
  const Extents& fixed = kernel.fixed_extents;
  for (const std::int64_t extent : fixed)
    elements = elements / extent + (elements % extent != 0 ? 1 : 0);
  Extents extents = choose_extents(elements, rank - static_cast<int>(fixed.size()));
  extents.insert(extents.end(), fixed.begin(), fixed.end());
  return extents;
}

Memory memory_of(const bench::Case& wanted, const machine::Machine& machine) {
  if (wanted.device) {
    const machine::Gpu* const gpu = machine.find_gpu(*wanted.device);
    if (gpu == nullptr) return {.on_gpu = true};
    return {gpu->memory_bytes, gpu->cache_bytes, gpu->peak_bytes_per_second, true};
  }
  return {machine.cpu.memory_bytes, machine.cpu.cache_bytes, machine.cpu.peak_bytes_per_second};
}

Extents resolve_size(const Size& size, const bench::Case& wanted, const bench::KernelSpec& kernel,
                     const Memory& memory, std::optional<std::int64_t> budget_bytes) {
  std::int64_t elements = size.count;
  if (size.kind == Size::Kind::bytes) {
    elements = size.count / bench::element_bytes(wanted.type);
  } else if (size.kind == Size::Kind::share) {
    elements = elements_within(static_cast<double>(memory.total_bytes) * size.percent / 100, wanted,
                               kernel);
  } else if (size.kind == Size::Kind::automatic) {
    elements = automatic_elements(wanted, kernel, memory, budget_bytes);
  }
  return extents_for(elements, wanted.rank.value_or(1), kernel);
}

}  // namespace portbench::plan
