#include "portbench/portable/backend/host/memory.hpp"

#include <sys/mman.h>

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

/// Maps more than is needed and trims it, since only aligned ranges get huge pages.
void* map_huge_pages(std::size_t bytes) {
  const std::size_t length = round_up(bytes, huge_page_bytes);
  void* const mapped = mmap(nullptr, length + huge_page_bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t head = round_up(address, huge_page_bytes) - address;
  char* const data = static_cast<char*>(mapped) + head;
  if (head > 0) munmap(mapped, head);
  munmap(data + length, huge_page_bytes - head);
  madvise(data, length, MADV_HUGEPAGE);
  return data;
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
  if (bytes > PTRDIFF_MAX) throw OutOfMemory(bytes, "host");
  const bool large = bytes >= huge_page_bytes;
  void* const data = large ? map_huge_pages(bytes) : resize_on_heap(nullptr, bytes, 0);
  if (data == nullptr) throw OutOfMemory(bytes, "host");
  if (!large && contents == Contents::zeroed) std::memset(data, 0, bytes);
  return data;
}

void* HostSpace::grow(void* data, std::size_t bytes, std::size_t new_bytes,
                      std::size_t kept_bytes) {
  if (new_bytes < huge_page_bytes) return resize_on_heap(data, new_bytes, kept_bytes);
  bool mapped = bytes >= huge_page_bytes && new_bytes <= PTRDIFF_MAX;
  const std::size_t length = round_up(bytes, huge_page_bytes);
  const std::size_t new_length = round_up(new_bytes, huge_page_bytes);
  if (mapped && mremap(data, length, new_length, 0) != MAP_FAILED) return data;
  // mlock or madvise on a part of the block splits its mapping, which then cannot move.
  mapped = mapped && errno == ENOMEM;
  void* const grown = allocate(new_bytes, Contents::uninitialised);
  // Onto an aligned range, so that huge pages move whole.
  if (mapped &&
      mremap(data, length, new_length, MREMAP_MAYMOVE | MREMAP_FIXED, grown) != MAP_FAILED)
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
    munmap(data, round_up(bytes, huge_page_bytes));
  } else {
    std::free(heap_block_of(data));
  }
}

}  // namespace portbench
