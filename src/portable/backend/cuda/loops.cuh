#pragma once

#include <concepts>
#include <cstdint>
#include <utility>

#include "portbench/portable/backend/cuda/grid_reduce.cuh"
#include "portbench/portable/backend/cuda/index_dividers.hpp"
#include "portbench/portable/index_space.hpp"
#include "portbench/portable/team.hpp"

// parallel_for and parallel_reduce on a GPU. Threads take flat positions, so that every shape,
// however thin, fills the device; a decoder turns a position into the body's arguments.
namespace portbench::detail {

struct FlatDecoder {
  Index size;

  template <class Body>
  __device__ auto operator()(Index position, const Body& body) const {
    return body(position);
  }
};

template <int Rank>
class IndexDecoder : public IndexDividers {
 public:
  using IndexDividers::IndexDividers;

  template <class Body>
  __device__ auto operator()(Index position, const Body& body) const {
    constexpr int arity = IndexSpace<Rank>::arity;
    if constexpr (arity <= 1) {
      return call_with<arity>(body, std::array{position});
    } else if (is_narrow) {
      // The body is compiled once more here, knowing that its indices have 32 bits.
      return call_with<arity>(body, decode(static_cast<std::uint32_t>(position), narrow));
    } else {
      return call_with<arity>(body, decode(static_cast<std::uint64_t>(position), wide));
    }
  }

  static constexpr int capacity = IndexSpace<Rank>::capacity;

  template <class U>
  __device__ std::array<Index, capacity> decode(
      U position, const std::array<Divider<U>, max_rank>& dividers) const {
    U index[capacity];
    if (first_is_fastest) {
#pragma unroll
      for (int d = 0; d < capacity - 1; ++d) index[d] = dividers[d].split(position);
      index[capacity - 1] = position;
    } else {
#pragma unroll
      for (int d = capacity - 1; d > 0; --d) index[d] = dividers[d].split(position);
      index[0] = position;
    }
    std::array<Index, capacity> indices;
#pragma unroll
    for (int d = 0; d < capacity; ++d) indices[d] = static_cast<Index>(index[d]);
    return indices;
  }
};

inline FlatDecoder decoder_for(Index count) { return {count}; }

template <int Rank>
IndexDecoder<Rank> decoder_for(const IndexSpace<Rank>& space) {
  return IndexDecoder<Rank>(space.order());
}

template <class Decoder, class Body>
__global__ void __launch_bounds__(block_threads)
    for_each_kernel(const __grid_constant__ Decoder decoder, const __grid_constant__ Body body) {
  const Index position = Index{blockIdx.x} * block_threads + threadIdx.x;
  if (position < decoder.size) decoder(position, body);
}

/// In a large loop over long rows, each warp of a block walks along a piece of one row. A thread
/// then works its addresses out once, and only adds to them.
struct RowPieces {
  static constexpr int rows_a_block = block_threads / warp_lanes;
  /// For a stencil on an H200, longer pieces gained 3% in floats and lost 5% in doubles.
  static constexpr Index longest = 384;

  int row_length;
  int length;
  Divider<std::uint32_t> in_a_row;
};

/// `rows` has an extent of 1 in the fastest dimension.
template <int Rank, class Body>
__global__ void __launch_bounds__(block_threads)
    for_rows_kernel(const __grid_constant__ IndexDecoder<Rank> rows, RowPieces pieces,
                    const __grid_constant__ Body body) {
  std::uint32_t row = blockIdx.x;
  const auto piece = static_cast<int>(pieces.in_a_row.split(row));
  row = row * RowPieces::rows_a_block + threadIdx.x / warp_lanes;
  if (row >= rows.size) return;
  // In a dense array, each step takes whole cache lines. An update in place loses a third on an
  // H200 where two warps share one.
  int place = piece * pieces.length + static_cast<int>(threadIdx.x % warp_lanes) -
              static_cast<int>(row * pieces.row_length % warp_lanes);
  const int end = min(place + pieces.length, pieces.row_length);
  std::array<Index, Rank> indices = rows.decode(row, rows.narrow);
  indices.front() = rows.first_is_fastest ? place : indices.front();
  indices.back() = rows.first_is_fastest ? indices.back() : place;
  const Index first_step = rows.first_is_fastest ? warp_lanes : 0;
#pragma unroll 1
  for (; place < end; place += warp_lanes) {
    if (place >= 0) call_with<Rank>(body, indices);
    indices.front() += first_step;
    indices.back() += warp_lanes - first_step;
  }
}

/// False if it does nothing.
template <int Rank, class Body>
bool for_rows(const Cuda& exec, LoopOrder order, Index shortest_row, const Body& body) {
  const Index row = std::exchange(order.extents[order.first_is_fastest ? 0 : Rank - 1], 1);
  if (order.size < Index{1} << 23U || order.size >= Index{1} << 37U || row < shortest_row ||
      row > INT32_MAX / 2 || order.size / row < 8 * RowPieces::rows_a_block)
    return false;
  order.size /= row;
  const Index reach = row % warp_lanes == 0 ? row : row + warp_lanes - 1;
  const Index count = divide_up(reach, RowPieces::longest);
  const auto length = static_cast<int>(round_up(divide_up(reach, count), warp_lanes));
  launch(exec, for_rows_kernel<Rank, Body>, divide_up(order.size, RowPieces::rows_a_block) * count,
         block_threads, IndexDecoder<Rank>(order),
         {static_cast<int>(row), length, Divider(static_cast<std::uint32_t>(count))}, body);
  return true;
}

template <class Indices, class Body>
void for_each(const Cuda& exec, const Indices& range, const Body& body,
              Index shortest_row = 8 * warp_lanes) {
  if constexpr (std::same_as<Indices, IndexSpace<2>> || std::same_as<Indices, IndexSpace<3>>) {
    if (for_rows<Indices::arity>(exec, range.order(), shortest_row, body)) return;
  }
  auto decoder = decoder_for(range);
  launch(exec, for_each_kernel<decltype(decoder), Body>, divide_up(decoder.size, block_threads),
         block_threads, decoder, body);
}

/// A stencil has so many addresses to work out that shorter rows pay.
template <int Rank, class Body>
void for_stencil(const Cuda& exec, const IndexSpace<Rank>& indices, const Body& body) {
  for_each(exec, indices, body, 4 * warp_lanes);
}

template <class Body>
__global__ void teams_kernel(std::size_t scratch_bytes, const __grid_constant__ Body body) {
  extern __shared__ __align__(scratch_alignment_bytes) std::byte team_scratch[];
  Team team(blockIdx.x, static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x), team_scratch,
            scratch_bytes);
  body(team);
}

template <class Body>
void for_each_team(const Cuda& exec, const Teams& teams, const Body& body) {
  launch(exec, teams_kernel<Body>, teams.count, {teams.threads, teams.scratch_bytes},
         teams.scratch_bytes, body);
}

template <class Decoder, class Term, class Total>
__global__ void __launch_bounds__(block_threads)
    reduce_kernel(const __grid_constant__ Decoder decoder, const __grid_constant__ Term term,
                  const __grid_constant__ Total grid) {
  auto total = grid.reducer.identity();
  const Index threads = Index{gridDim.x} * block_threads;
#pragma unroll 1
  for (Index position = Index{blockIdx.x} * block_threads + threadIdx.x; position < decoder.size;
       position += threads) {
    total = grid.reducer.join(total, decoder(position, term));
  }
  grid.add(total);
}

template <class Indices, class Term, class R, class Sink>
void reduce(const Cuda& exec, const Indices& range, const Term& term, const R& reducer,
            const Sink& sink) {
  using Total = GridTotal<R, Sink>;
  auto decoder = decoder_for(range);
  // Several waves, since a term's registers may keep part of the first from being resident.
  const Index enough = Index{8} * exec.concurrency() / block_threads;
  reduce_grid(exec, reducer, sink, reduce_kernel<decltype(decoder), Term, Total>,
              std::min({divide_up(decoder.size, block_threads), enough, Total::most_blocks}),
              block_threads, decoder, term);
}

}  // namespace portbench::detail
