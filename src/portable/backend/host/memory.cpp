#include "portbench/portable/backend/host/memory.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "portbench/portable/config.hpp"
#include "portbench/portable/error.hpp"

namespace portbench {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;

std::size_t round_up(std::size_t value, std::size_t unit) {
  return (value + unit - 1) / unit * unit;
}

/// How far into its first huge page the next large block starts. If all started at its beginning,
/// the same index in two arrays would share the low 21 bits of its physical address. On a Sapphire
/// Rapids Xeon, that made a loop which reads one array and updates the other 7 times as slow.
std::size_t next_lead() {
  constexpr std::size_t step_bytes = 4096;
  constexpr std::size_t steps = 32;
  static std::atomic<std::size_t> blocks = 0;
  return blocks.fetch_add(1, std::memory_order_relaxed) % steps * step_bytes;
}

std::size_t lead_of(const void* data) {
  return reinterpret_cast<std::uintptr_t>(data) % huge_page_bytes;
}

char* mapping_of(void* data) { return static_cast<char*>(data) - lead_of(data); }

/// Maps more than is needed and trims it, since only aligned ranges get huge pages.
void* map_huge_pages(std::size_t bytes, std::size_t lead) {
  if (bytes > PTRDIFF_MAX) throw OutOfMemory(bytes, "host");
  const std::size_t length = round_up(lead + bytes, huge_page_bytes);
  void* const mapped = mmap(nullptr, length + huge_page_bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw OutOfMemory(bytes, "host");
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t head = round_up(address, huge_page_bytes) - address;
  char* const data = static_cast<char*>(mapped) + head;
  if (head > 0) munmap(mapped, head);
  munmap(data + length, huge_page_bytes - head);
  madvise(data, length, MADV_HUGEPAGE);
  return data + lead;
}

/// Small blocks are aligned inside a block of malloc's, and the byte before them tells how far.
/// aligned_alloc would leave splinters in the heap, and its blocks cannot grow in place.
std::size_t padding_of(const void* data) { return static_cast<const unsigned char*>(data)[-1]; }

void* heap_block_of(void* data) {
  return data == nullptr ? nullptr : static_cast<char*>(data) - padding_of(data);
}

/// `data` may be null. On failure it stays as it was.
void* resize_on_heap(void* data, std::size_t bytes, std::size_t kept_bytes) {
  const std::size_t old_padding = data == nullptr ? 0 : padding_of(data);
  auto* const block =
      static_cast<unsigned char*>(std::realloc(heap_block_of(data), bytes + alignment_bytes));
  if (block == nullptr) throw OutOfMemory(bytes, "host");
  const std::size_t padding =
      alignment_bytes - reinterpret_cast<std::uintptr_t>(block) % alignment_bytes;
  if (padding != old_padding) std::memmove(block + padding, block + old_padding, kept_bytes);
  block[padding - 1] = static_cast<unsigned char>(padding);
  return block + padding;
}

}  // namespace

void* HostSpace::allocate(std::size_t bytes, Contents contents) {
  if (bytes == 0) return nullptr;
  if (bytes >= huge_page_bytes) return map_huge_pages(bytes, next_lead());
  void* const data = resize_on_heap(nullptr, bytes, 0);
  if (contents == Contents::zeroed) std::memset(data, 0, bytes);
  return data;
}

void* HostSpace::grow(void* data, std::size_t bytes, std::size_t new_bytes,
                      std::size_t kept_bytes) {
  if (new_bytes < huge_page_bytes) return resize_on_heap(data, new_bytes, kept_bytes);
  bool mapped = bytes >= huge_page_bytes && new_bytes <= PTRDIFF_MAX;
  const std::size_t lead = mapped ? lead_of(data) : next_lead();
  const std::size_t length = round_up(lead + bytes, huge_page_bytes);
  const std::size_t new_length = round_up(lead + new_bytes, huge_page_bytes);
  if (mapped && mremap(mapping_of(data), length, new_length, 0) != MAP_FAILED) return data;
  // mlock or madvise on a part of the block splits its mapping, which then cannot move.
  mapped = mapped && errno == ENOMEM;
  void* const grown = map_huge_pages(new_bytes, lead);
  // Onto an aligned range, so that huge pages move whole.
  if (mapped && mremap(mapping_of(data), length, new_length, MREMAP_MAYMOVE | MREMAP_FIXED,
                       mapping_of(grown)) != MAP_FAILED)
    return grown;
  if (mapped) {
    deallocate(grown, new_bytes);
    throw OutOfMemory(new_bytes, "host");
  }
  if (kept_bytes > 0) std::memcpy(grown, data, kept_bytes);
  deallocate(data, bytes);
  return grown;
}

void HostSpace::deallocate(void* data, std::size_t bytes) noexcept {
  if (bytes >= huge_page_bytes) {
    munmap(mapping_of(data), round_up(lead_of(data) + bytes, huge_page_bytes));
  } else {
    std::free(heap_block_of(data));
  }
}

}  // namespace portbench
