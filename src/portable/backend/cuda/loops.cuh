#pragma once

#include <cstdint>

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

template <class Indices, class Body>
void for_each(const Cuda& exec, const Indices& range, const Body& body) {
  auto decoder = decoder_for(range);
  launch(exec, for_each_kernel<decltype(decoder), Body>, divide_up(decoder.size, block_threads),
         block_threads, decoder, body);
}

/// In a large stencil, a thread takes this many neighbours in the second fastest dimension. It then
/// finds its indices once, and most of what it reads in the first cache. Loops that read no
/// neighbours lose up to a fifth that way on an H200, so the caller must ask for it.
inline constexpr int rows_a_thread = 4;

/// `decoder` counts that dimension in groups of rows.
template <int Rank, class Body>
__global__ void __launch_bounds__(block_threads)
    for_rows_kernel(const __grid_constant__ IndexDecoder<Rank> decoder, int rows,
                    const __grid_constant__ Body body) {
  const std::uint32_t position = blockIdx.x * block_threads + threadIdx.x;
  if (position >= decoder.size) return;
  std::array<Index, Rank> indices = decoder.decode(position, decoder.narrow);
  const bool steps_second = Rank == 3 || decoder.first_is_fastest;
  const int first = rows_a_thread * static_cast<int>(steps_second ? indices[1] : indices[0]);
  indices[0] = steps_second ? indices[0] : first;
  indices[1] = steps_second ? first : indices[1];
#pragma unroll 1
  for (int left = min(rows_a_thread, rows - first); left > 0; --left) {
    call_with<Rank>(body, indices);
    indices[0] += steps_second ? 0 : 1;
    indices[1] += steps_second ? 1 : 0;
  }
}

template <int Rank, class Body>
void for_stencil(const Cuda& exec, const IndexSpace<Rank>& indices, const Body& body) {
  LoopOrder order = indices.order();
  Index& groups = order.extents[Rank == 3 || order.first_is_fastest ? 1 : 0];
  const Index rows = groups;
  if (order.size < Index{1} << 23U || order.size > INT32_MAX || rows < 4 * rows_a_thread ||
      order.extents[order.first_is_fastest ? 0 : Rank - 1] < 4 * warp_lanes)
    return for_each(exec, indices, body);
  groups = divide_up(rows, rows_a_thread);
  order.size = order.size / rows * groups;
  launch(exec, for_rows_kernel<Rank, Body>, divide_up(order.size, block_threads), block_threads,
         IndexDecoder<Rank>(order), static_cast<int>(rows), body);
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
