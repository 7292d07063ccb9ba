#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "portbench/portable/detail/function_ref.hpp"
#include "portbench/portable/detail/overlap.hpp"
#include "portbench/portable/detail/walk.hpp"

// Copying and filling do not care what the bits mean. So they work on words of 1, 2, 4 or 8 bytes,
// in loops that the library compiles once, and any compiler can start them on any back end.
namespace portbench::detail {

/// The same word of every element, or all of their words.
struct WordWalk {
  Walk walk;
  std::size_t word_bytes;
  std::size_t offset_bytes;  ///< of the first word in an element
};

/// Covers every word of regions with equal extents, the destination first. With `whole_elements`
/// an element's words may be one more dimension of a walk; otherwise each has a walk of its own.
void for_each_word_walk(std::span<const Region> regions, bool whole_elements,
                        FunctionRef<void(const WordWalk&)> visit);

template <class F>
void with_word(std::size_t bytes, const F& function) {
  if (bytes == 8) return function(std::uint64_t{});
  if (bytes == 4) return function(std::uint32_t{});
  if (bytes == 2) return function(std::uint16_t{});
  function(std::uint8_t{});
}

struct Same {
  template <class T>
  PORTBENCH_FUNCTION T operator()(T value) const noexcept {
    return value;
  }
};

template <class T>
struct Constant {
  T value;
  PORTBENCH_FUNCTION T operator()() const noexcept { return value; }
};

/// Dense, with the dimensions in the same order of speed as in `shape`.
Shape<> packed_like(const Shape<>& shape);

}  // namespace portbench::detail
