#pragma once

#include "portbench/kernels/conformance/pools.hpp"
#include "portbench/portable/dynamic_array.hpp"

// Kernels here note what they find as numbers, one row for each thread. What a group was is among
// them, since no back end promises which lanes arrive together.
namespace portbench::kernels::conformance {

template <class Exec>
void group_sums_and_scans(const Exec& exec) {
  constexpr Index threads = 83;
  for (const std::uint32_t callers : {~0U, 0xAAAAAAAAU, 0x80010001U, 0x00FFF0F0U}) {
    const Index wrong = parallel_reduce(
        exec, threads,
        PORTBENCH_LAMBDA(Index i)->Index {
          if ((callers >> (i % 32) & 1U) == 0) return 0;
          const Group group = Group::converged();
          const double mine = static_cast<double>(i * i % 17) + 0.5;
          double before = 0;
          double total = 0;
          double largest = 0;
          for (int rank = 0; rank < group.size(); ++rank) {
            const double theirs = group.broadcast(mine, rank);
            before += rank < group.rank() ? theirs : 0;
            total += theirs;
            largest = theirs > largest ? theirs : largest;
          }
          const Index mistakes = Index{group.exclusive_scan(mine) != before} +
                                 Index{group.inclusive_scan(mine) != before + mine} +
                                 Index{group.sum(mine) != total} +
                                 Index{group.max(mine) != largest};
          const Group same = group.split(i % 3 == 0);
          return mistakes +
                 Index{same.sum(i % 3 == 0 ? 1 : -1) != (i % 3 == 0 ? 1 : -1) * same.size()} +
                 Index{group.sum(1) != group.size()} + Index{group.broadcast(i, 0) > i};
        },
        Sum<Index>{});
    expect_count("the wrong results", wrong, 0);
  }
}

/// Counts its lives, and is aligned as strictly as vector types.
struct alignas(64) Counted {
  Index* lives = nullptr;
  Index value = 0;

  Counted() = default;
  PORTBENCH_FUNCTION Counted(const Counted& other) : lives(other.lives), value(other.value) {
    if (lives != nullptr) detail::native::atomic_add<Index>(lives, 1);
  }
  Counted& operator=(const Counted&) = delete;
  PORTBENCH_FUNCTION ~Counted() {
    if (lives != nullptr) detail::native::atomic_add<Index>(lives, -1);
  }
};

/// What one thread saw of its array.
struct Seen {
  Index address = 0;
  Index size = 0;
  Index stride = 0;
  Index partners = 0;
  Index mistakes = 0;
};

/// Thread i makes an array of `sizes[i]` copies of a source, unless that is negative, and lets go
/// after `i % 7` pauses in which it takes and spoils other blocks. It checks its elements last.
template <Placement P, class Allocator>
struct UseArray {
  Allocator allocator;
  const Index* sizes;
  const Counted* source;
  Seen* seen;

  PORTBENCH_FUNCTION void operator()(const Team& team) const {
    const Index i = team.index() * team.threads() + team.thread();
    const Group callers = Group::converged().split(sizes[i] >= 0);
    if (sizes[i] < 0) return;
    DynamicArray<Counted, P, Allocator> made(allocator, source, sizes[i], 2, callers);
    const DynamicArray<Counted, P, Allocator> array = std::move(made);
    for (Index pause = 0; pause < i % 7; ++pause) {
      auto* const other = static_cast<Index*>(allocator.allocate(array.size() * sizeof(Counted)));
      for (Index k = 0; other != nullptr && k < array.size() * 8; ++k) other[k] = -1;
      allocator.deallocate(other);
    }
    Index mistakes = 0;
    for (Index k = 0; k < array.size(); ++k) mistakes += array[k].value != 2 * k ? 1 : 0;
    seen[i] = {reinterpret_cast<Index>(array.data()), array.size(), array.stride(),
               array.group().size(), mistakes};
  }
};

/// One team, with a thread for each size. On the CPU they are as many teams.
template <Placement P, class Exec, class Allocator>
std::vector<Seen> use_arrays(const Exec& exec, const Allocator& allocator,
                             const std::vector<Index>& sizes) {
  const On<Index, Exec, 0> lives("lives");
  std::vector<Index> words(2 * std::max<Index>(std::ranges::max(sizes), 1) * 8);
  for (Index k = 0; k < std::ssize(words) / 8; ++k) {
    words[8 * k] = reinterpret_cast<Index>(lives.data());
    words[8 * k + 1] = k;
  }
  const auto source = holding(exec, words);
  const auto wanted = holding(exec, sizes);
  const On<Seen, Exec, 1> seen("seen", {std::ssize(sizes)});
  const auto threads = static_cast<int>(Exec::memory_space::host_accessible ? 1 : sizes.size());
  parallel_for(
      exec, Teams{std::ssize(sizes) / threads, threads},
      UseArray<P, Allocator>{allocator, wanted.data(),
                             reinterpret_cast<const Counted*>(source.data()), seen.data()});
  std::vector<Seen> found(sizes.size());
  exec.copy_bytes(found.data(), seen.data(), found.size() * sizeof(Seen));
  expect_values("the elements left alive", memory_of(exec, lives), {0});
  for (const Seen& one : found) {
    expect_count("the wrong elements", one.mistakes, 0);
    expect_count("the misalignment", one.address % alignof(Counted), 0);
  }
  return found;
}

template <Placement P, class Exec>
void any_lanes_get_their_arrays(const Exec& exec) {
  const Pool pool(exec, {.bytes = 8 * mib});
  pool.make_default();
  std::vector<Index> odd_lanes(33, -1);
  for (std::size_t i = 1; i < odd_lanes.size(); i += 2) odd_lanes[i] = 5;
  // The last fit the largest block one by one, and not together.
  for (const std::vector<Index>& sizes : {std::vector<Index>(20, 3), std::vector<Index>(33, 40),
                                          odd_lanes, std::vector<Index>(32, 1024)}) {
    const std::vector<Seen> seen = use_arrays<P>(exec, DefaultAllocator{}, sizes);
    for (std::size_t i = 0; i < sizes.size(); ++i)
      expect_count("an array's size", seen[i].size, std::max<Index>(sizes[i], 0));
    expect_count("the leaked blocks", pool.statistics().live_blocks, 0);
  }
  for (const Seen& one : use_arrays<P>(exec, DefaultAllocator{}, {1025, 0, 1025}))
    expect("an array of no elements or of too many is null", one.address == 0 && one.size == 0);
}

/// Only a GPU has groups of several lanes.
template <class Exec>
void placements_lay_lanes_out(const Exec& exec) {
  constexpr bool alone = Exec::memory_space::host_accessible;
  const auto offset = [](const std::vector<Seen>& seen, int lane) {
    return (seen[lane].address - seen[0].address) / Index{sizeof(Counted)};
  };
  const Pool pool(exec, {.bytes = mib});
  pool.make_default();

  const std::vector<Seen> packed =
      use_arrays<Placement::packed>(exec, DefaultAllocator{}, {2, 0, 3});
  expect("a lane that wants nothing gets null", packed[1].address == 0);
  expect_count("the lanes in a packed block", packed[0].partners, alone ? 1 : 2);
  if (!alone) expect_count("the packed offset", offset(packed, 2), 2);

  std::vector<Index> sizes(32, 1);
  sizes[9] = 3;
  const std::vector<Seen> woven =
      use_arrays<Placement::interleaved>(exec, DefaultAllocator{}, sizes);
  expect_count("the interleaved stride", woven[9].stride, alone ? 1 : 32);
  if (!alone) expect_count("the interleaved offset", offset(woven, 9), 9);

  const std::vector<Seen> shared = use_arrays<Placement::shared>(exec, DefaultAllocator{}, sizes);
  expect_count("the shared size", shared[0].size, alone ? 1 : 3);
  if (!alone) expect_count("the shared offset", offset(shared, 9), 0);
}

template <class Exec>
void arrays_come_from_malloc_or_nowhere(const Exec& exec) {
  for (const Seen& one : use_arrays<Placement::packed>(exec, MallocAllocator{}, {2, 7, 3}))
    expect("an array from malloc has elements", one.size > 0);
  {
    Pool(exec, {.bytes = mib}).make_default();
  }
  for (const Seen& one : use_arrays<Placement::packed>(exec, DefaultAllocator{}, {2, 7, 3}))
    expect("without a default pool an array is null", one.address == 0);
}

template <class Exec>
void shared_arrays_copy_and_zero(const Exec& exec) {
  const Pool pool(exec, {.bytes = 64 * kib});  // one superblock, and so one size at a time
  const PoolAllocator allocator = pool.allocator();
  const auto from = holding<double>(exec, {1, 9, 2, 9, 3, 9, 4});
  for (const int threads : {1, 3, 32}) {
    const auto to = holding(exec, std::vector<double>(20, 7));
    parallel_for(
        exec, Teams{1, threads}, PORTBENCH_LAMBDA(const Team&) {
          const Group group = Group::converged();
          const DynamicArray<double, Placement::shared, PoolAllocator> array(
              allocator, 4, Contents::zeroed, group);
          array.copy_to(to.data());
          array.copy_from(from.data(), 2);
          array.copy_to(to.data() + 4, 2);
          array.zero();
          array.copy_to(to.data() + 12);
          zero_elements<Placement::shared>(to.data() + 17, 2, 2, group);
        });
    expect_values("the copies", memory_of(exec, to),
                  {0, 0, 0, 0, 1, 7, 2, 7, 3, 7, 4, 7, 0, 0, 0, 0, 7, 0, 7, 0});
  }
}

template <class Exec>
void add_array_checks(Suite<Exec>& suite) {
  suite.add("group/sums_and_scans", group_sums_and_scans);
  suite.add("dynamic_array/thread", any_lanes_get_their_arrays<Placement::thread>);
  suite.add("dynamic_array/packed", any_lanes_get_their_arrays<Placement::packed>);
  suite.add("dynamic_array/shared", any_lanes_get_their_arrays<Placement::shared>);
  suite.add("dynamic_array/interleaved", any_lanes_get_their_arrays<Placement::interleaved>);
  suite.add("dynamic_array/placements", placements_lay_lanes_out);
  suite.add("dynamic_array/malloc_or_nowhere", arrays_come_from_malloc_or_nowhere);
  suite.add("dynamic_array/copy_and_zero", shared_arrays_copy_and_zero);
}

}  // namespace portbench::kernels::conformance
