#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "portbench/portable/backend/host/instruction_sets.hpp"
#include "portbench/portable/backend/host/row_cursor.hpp"
#include "portbench/portable/index_space.hpp"
#include "portbench/portable/team.hpp"

// parallel_for and parallel_reduce on the CPU.
namespace portbench::detail {

/// Hands each index of a share to `visit`. The index is `start + k * step` in every dimension,
/// which compilers reduce to one running offset a view, whichever dimension is the fastest.
template <int Rank, class Visit>
inline __attribute__((always_inline)) void visit_indices(const IndexSpace<Rank>& space, Share share,
                                                         const Visit& visit) {
  for (RowCursor row(space.order(), share); row.advance();) {
    constexpr int capacity = IndexSpace<Rank>::capacity;
    std::array<Index, capacity> start;
    std::array<Index, capacity> step;
    PORTBENCH_UNROLL
    for (int d = 0; d < capacity; ++d) {
      start[d] = row.start[d];
      step[d] = Rank == 1 ? 1 : row.step[d];
    }
    const Index length = row.length;
    for (Index k = 0; k < length; ++k) {
      auto index = start;
      PORTBENCH_UNROLL
      for (int d = 0; d < capacity; ++d) index[d] += k * step[d];
      call_with<IndexSpace<Rank>::arity>(visit, index);
    }
  }
}

template <class Visit>
inline __attribute__((always_inline)) void visit_indices(Index /*count*/, Share share,
                                                         const Visit& visit) {
  for (Index i = share.begin; i < share.end; ++i) visit(i);
}

inline Index count_of(Index count) { return count; }

template <int Rank>
Index count_of(const IndexSpace<Rank>& space) {
  return space.size();
}

struct EachIndex {
  template <class Indices, class Body>
  __attribute__((always_inline)) static void run(const Indices& range, Share share,
                                                 const Body& body) {
    visit_indices(range, share, body);
  }
};

template <class Indices, class Body>
void for_each(const HostBackend& exec, const Indices& range, const Body& body) {
  if (exec.concurrency() == 1) return run_loop<EachIndex>(range, {0, count_of(range)}, body);
  exec.on_each_thread([&](int thread) {
    run_loop<EachIndex>(range, share_of(count_of(range), thread, exec.concurrency()), body);
  });
}

/// With the fastest dimension known, the compiler finds the views' unit strides, and vectorises.
template <int Fastest>
struct EachRow {
  template <int Rank, class Body>
  __attribute__((always_inline)) static void run(const IndexSpace<Rank>& indices, Share share,
                                                 const Body& body) {
    for (RowCursor row(indices.order(), share); row.advance();) {
      std::array<Index, Rank> index;
      std::copy_n(row.start.begin(), Rank, index.begin());
      for (const Index end = index[Fastest] + row.length; index[Fastest] < end; ++index[Fastest])
        call_with<Rank>(body, index);
    }
  }
};

template <int Rank, class Body>
void for_stencil(const HostBackend& exec, const IndexSpace<Rank>& indices, const Body& body) {
  const LoopOrder order = indices.order();
  if (order.extents[order.first_is_fastest ? 0 : Rank - 1] <= 1)
    return for_each(exec, indices, body);
  exec.on_each_thread([&](int thread) {
    const Share share = share_of(order.size, thread, exec.concurrency());
    order.first_is_fastest ? run_loop<EachRow<0>>(indices, share, body)
                           : run_loop<EachRow<Rank - 1>>(indices, share, body);
  });
}

template <class Body>
void for_each_team(const HostBackend& exec, const Teams& teams, const Body& body) {
  exec.on_each_thread([&](int thread) {
    const Share share = share_of(teams.count, thread, exec.concurrency());
    const View<std::byte, 1> scratch("team scratch", {static_cast<Index>(teams.scratch_bytes)},
                                     Contents::uninitialised);
    for (Index index = share.begin; index < share.end; ++index) {
      Team team(index, 0, 1, scratch.data(), teams.scratch_bytes);
      body(team);
    }
  });
}

/// Joins one partial result a thread, in the threads' order.
template <class R>
__attribute__((noinline)) R::value_type join_shares(
    const HostBackend& exec, Index count, const R& reducer,
    FunctionRef<typename R::value_type(Share)> partial) {
  const int threads = exec.concurrency();
  if (threads == 1) return partial({0, count});
  const auto partials = std::make_unique<typename R::value_type[]>(threads);
  exec.on_each_thread(
      [&](int thread) { partials[thread] = partial(share_of(count, thread, threads)); });
  auto total = partials[0];
  for (int thread = 1; thread < threads; ++thread) total = reducer.join(total, partials[thread]);
  return total;
}

template <class Term, class R>
struct Accumulate {
  const Term& term;
  const R& reducer;
  R::value_type& total;

  template <class... I>
  PORTBENCH_FUNCTION void operator()(I... indices) const {
    total = reducer.join(total, term(indices...));
  }
};

template <class Term, class R>
struct Reduction {
  const Term& term;
  const R& reducer;

  template <class Indices>
  __attribute__((always_inline)) static R::value_type run(const Indices& range, Share share,
                                                          const Reduction& own) {
    auto total = own.reducer.identity();
    visit_indices(range, share, Accumulate<Term, R>{own.term, own.reducer, total});
    return total;
  }
};

template <class Indices, class Term, class R>
R::value_type reduce_all(const HostBackend& exec, const Indices& range, const Term& term,
                         const R& reducer) {
  return join_shares(exec, count_of(range), reducer, [&](Share share) {
    return run_loop<Reduction<Term, R>>(range, share, Reduction<Term, R>{term, reducer});
  });
}

template <class Indices, class Term, class R, class Sink>
void reduce(const HostBackend& exec, const Indices& range, const Term& term, const R& reducer,
            const Sink& sink) {
  sink(reduce_all(exec, range, term, reducer));
}

}  // namespace portbench::detail
