#pragma once

#include "portbench/bench/catalog.hpp"
#include "portbench/kernels/allocator/request_sizes.hpp"

// What the threads of the allocator kernels ask for, and the axes that these kernels share.
namespace portbench::kernels {

RequestSizes request_sizes(const bench::Case& wanted, std::uint64_t key = 0);

/// How much memory a case gives its allocators.
struct Room {
  Index pool_bytes = 0;
  Index largest_block = 0;  ///< if the usual one is too small
  Index heap_bytes = 0;     ///< for a GPU's malloc
  Index bump_bytes = 0;
  Index other_bytes = 0;  ///< that the kernel itself needs
};

/// Twice the demand, and for small cases enough that each size can have superblocks of its own.
/// A GPU's malloc gets more, since it adds some 64 bytes to each block.
Room room_for(Index requests, Index bytes_each);

/// Stops the C library from giving a large heap back to the system after each round. Whether it
/// does depends on what the process has freed before, and makes `malloc` up to 35 times slower.
void keep_host_heap(const Room& room);

/// A process has a heap of this size unless it asks for more.
inline constexpr Index default_heap_bytes = Index{8} << 20U;

/// A GPU's malloc serves as few as 80,000 requests a second.
inline constexpr Index gpu_malloc_threads = Index{1} << 12U;

struct AllocatorKernel {
  const char* name;
  const char* summary;
  bool has_raw = false;
  Index items_a_thread = 1;
  Room (*room)(const bench::Case&);
};

/// Rank 1, where the size is the number of requesting threads, with the parameter `bytes`.
bench::KernelSpec allocator_spec(const AllocatorKernel& kernel);

}  // namespace portbench::kernels
