#pragma once

#include <vector>

#include "portbench/kernels/allocator/requests.hpp"
#include "portbench/kernels/arrays/array.hpp"
#include "portbench/portable/pool_config.hpp"

// The host's checks on blocks that kernels hold.
namespace portbench::kernels {

/// Where an allocator's blocks must lie.
struct Bounds {
  std::uintptr_t first = 0;
  std::uintptr_t bytes = UINTPTR_MAX;

  PORTBENCH_FUNCTION bool hold(std::uintptr_t address, std::size_t size) const {
    return address - first <= bytes - size;
  }
};

/// A place for each request's block, null while it has none, between guard bands.
class Slots {
 public:
  Slots(Target& target, Index count, std::uint64_t seed);

  Index count() const { return array_.geometry().elements(); }
  void** data() const { return array_.data<void*>(); }

  std::vector<std::uintptr_t> read() const;
  void clear() { array_.fill(Pattern::constant(0)); }

  /// Plants a fault in a slot that holds a block, or past the last slot.
  void spoil(bench::Fault::Kind fault);
  /// Gives that slot its block back.
  void mend();

  bench::Outcome verify_guards() const { return array_.verify_guards(); }

 private:
  void write(Index slot, std::uintptr_t address);

  Target& target_;
  Array array_;
  std::optional<std::pair<Index, std::uintptr_t>> spoilt_;
};

Holdings holdings_of(const std::vector<std::uintptr_t>& addresses, const RequestSizes& sizes);

/// Every block is aligned, within the bounds, and apart from all others.
bench::Outcome verify_addresses(const std::vector<std::uintptr_t>& addresses,
                                const RequestSizes& sizes, Bounds bounds);

bench::Outcome verify_count(const std::string& what, Index expected, Index actual);

/// The superblocks in use and all the pool's books, over the bytes that were asked for.
double footprint_ratio(const PoolStatistics& statistics, Index asked_bytes);

}  // namespace portbench::kernels
