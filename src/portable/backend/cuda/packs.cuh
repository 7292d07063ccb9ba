#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

#include "portbench/portable/backend/cuda/box_loops.hpp"
#include "portbench/portable/index_space.hpp"
#include "portbench/portable/reducers.hpp"

// Contiguous elements, 16 bytes at a time.
namespace portbench::detail {

template <class T>
concept Packable = pack_bytes % sizeof(T) == 0;

template <Packable T>
struct alignas(pack_bytes) Pack {
  static constexpr int width = pack_bytes / sizeof(T);
  T values[width];
};

template <class T>
__device__ Pack<T> unpacked(const uint4& bits) {
  Pack<T> pack;
  memcpy(&pack, &bits, pack_bytes);
  return pack;
}

/// A contiguous range as whole packs, with fewer than a pack of loose elements at each end.
struct PackedRange {
  Index packs;
  int head;
  int loose;  ///< at both ends together

  /// The position of loose element `k`.
  template <class T>
  __device__ Index loose_position(int k) const {
    return k < head ? k : k + packs * Pack<T>::width;
  }
};

/// Nothing unless all operands reach a pack boundary at the same element.
template <class T>
std::optional<PackedRange> packed_range(Index size, const T* lead,
                                        std::span<const T* const> others) {
  const auto gap = [](const T* data) {
    return -reinterpret_cast<std::uintptr_t>(data) % pack_bytes;
  };
  if (gap(lead) % sizeof(T) != 0) return std::nullopt;
  for (const T* other : others) {
    if (gap(other) != gap(lead)) return std::nullopt;
  }
  const Index head = std::min(size, static_cast<Index>(gap(lead) / sizeof(T)));
  const Index packs = (size - head) / Pack<T>::width;
  return PackedRange{packs, static_cast<int>(head),
                     static_cast<int>(size - packs * Pack<T>::width)};
}

/// One pack of each input.
template <class T, std::size_t Count>
struct PackedInputs {
  std::array<Pack<T>, Count> packs;

  /// `ReadOnly` promises that the kernel writes to none of the inputs.
  template <bool ReadOnly>
  __device__ void load(const std::array<const T*, Count>& inputs, const PackedRange& range,
                       Index pack) {
#pragma unroll
    for (std::size_t k = 0; k != Count; ++k) {
      const auto* const address = reinterpret_cast<const uint4*>(inputs[k] + range.head) + pack;
      const uint4 bits = ReadOnly ? __ldg(address) : *address;
      packs[k] = unpacked<T>(bits);
    }
  }

  template <class F>
  __device__ auto apply(const F& function, int lane) const {
    std::array<T, Count> values;
#pragma unroll
    for (std::size_t k = 0; k != Count; ++k) values[k] = packs[k].values[lane];
    return call_with<Count>(function, values);
  }

  template <class Term>
  __device__ SumOf<Term> sum(const Term& term) const {
    SumOf<Term> total = apply(term, 0);
#pragma unroll
    for (int lane = 1; lane < Pack<T>::width; ++lane) total += apply(term, lane);
    return total;
  }
};

template <class T, std::size_t Count, class F>
__device__ auto apply_loose(const F& function, const std::array<const T*, Count>& inputs,
                            Index position) {
  std::array<T, Count> values;
#pragma unroll
  for (std::size_t k = 0; k != Count; ++k) values[k] = inputs[k][position];
  return call_with<Count>(function, values);
}

}  // namespace portbench::detail
