#include "portbench/kernels/allocator/requests.hpp"

#include <malloc.h>

#include <algorithm>

#include "portbench/portable/pool_config.hpp"

namespace portbench::kernels {
namespace {

using bench::checked_product;
using bench::checked_sum;

constexpr Index least_spare_bytes = Index{2} << 20U;
constexpr Index gpu_threads = Index{1} << 20U;
/// A CPU has no use for more, and 2^20 blocks of 1 KiB would take a pool of 2 GiB.
constexpr Index cpu_threads = Index{1} << 16U;

bench::Traffic traffic_of(const AllocatorKernel& kernel, const bench::Case& wanted) {
  const Room room = kernel.room(wanted);
  const bool uses_heap = wanted.device && wanted.impl == "malloc";
  const Index served = uses_heap ? room.heap_bytes : room.pool_bytes;
  const Index threads = wanted.elements();
  return {.items = checked_product(threads, kernel.items_a_thread),
          .footprint_bytes =
              checked_sum(wanted.impl == "raw" ? room.bump_bytes : served, room.other_bytes),
          .host_footprint_bytes = checked_product(room.other_bytes, 3),
          .needs_own_process = wanted.impl == "malloc" && room.heap_bytes > default_heap_bytes,
          // The blocks that are asked for, or the arrays of a kernel that has no such parameter.
          .touched_bytes = wanted.params.contains("bytes")
                               ? checked_product(threads, request_sizes(wanted).mean())
                               : room.other_bytes};
}

}  // namespace

RequestSizes request_sizes(const bench::Case& wanted, std::uint64_t key) {
  const std::string& bytes = wanted.params.at("bytes");
  return {bytes == "mixed" ? RequestSizes::mixed : std::stoll(bytes), key};
}

Room room_for(Index requests, Index bytes_each) {
  const Index demand = checked_product(requests, bytes_each);
  return {.pool_bytes = checked_sum(demand, std::max(demand, least_spare_bytes)),
          .heap_bytes =
              checked_sum(checked_product(requests, 2 * (bytes_each + 64)), least_spare_bytes)};
}

void keep_host_heap(const Room& room) {
  if (room.heap_bytes > default_heap_bytes) mallopt(M_TRIM_THRESHOLD, -1);
}

bench::KernelSpec allocator_spec(const AllocatorKernel& kernel) {
  bench::KernelSpec spec{
      .name = kernel.name,
      .family = "allocator",
      .summary = kernel.summary,
      .impls = {{"tuned"}, {"malloc", {}, bench::ImplRole::baseline}},
      .ranks = {1},
      .auto_elements = gpu_threads,
      .most_auto_elements =
          [](const bench::Case& wanted) {
            if (!wanted.device) return cpu_threads;
            return wanted.impl == "malloc" ? gpu_malloc_threads : gpu_threads;
          },
      .params = {{.name = "bytes",
                  .summary = "of each request; mixed is the powers of two from 16 to 1024",
                  .defaults = {"16", "64", "1024", "mixed"},
                  .choices = {"16", "65", "1024", "mixed"},
                  .highest = static_cast<Index>(PoolConfig{}.largest_block),
                  .lowest = 16,
                  .in_bytes = true}},
      .traffic = [kernel](const bench::Case& wanted) { return traffic_of(kernel, wanted); },
      .obstacle =
          [](const bench::Case& wanted) {
            return wanted.size.ends_with('B') ? "the size is a number of threads here, not of bytes"
                                              : "";
          },
  };
  if (kernel.has_raw) spec.impls.push_back({"raw", {}, bench::ImplRole::floor});
  return spec;
}

}  // namespace portbench::kernels
