#pragma once

#include <cstddef>

#include "portbench/portable/shape.hpp"

namespace portbench::detail {

/// The bytes that a view covers.
struct Region {
  const void* data;
  Shape<> shape;
  std::size_t element_bytes;
  bool on_host = true;
  bool on_device = false;  ///< both hold for pinned memory

  template <class Word>
  Word* words(std::size_t offset_bytes) const {
    return reinterpret_cast<Word*>(static_cast<std::byte*>(const_cast<void*>(data)) + offset_bytes);
  }
};

template <class V>
__attribute__((noinline)) Region region_of(const V& view) {
  return {view.data(), view.shape(), sizeof(typename V::value_type),
          V::memory_space::host_accessible, V::memory_space::device_accessible};
}

/// Whether two regions share a byte. Exact for slices of one array, such as two columns of a
/// matrix; for contrived strides the search gives up and says yes.
bool overlap(const Region& a, const Region& b);

/// Throws if elements written to `output` could change other elements of it, or of `input`.
/// The very same elements in the same order are fine.
void require_safe_to_write(const Region& output, std::span<const Region> inputs);

}  // namespace portbench::detail
