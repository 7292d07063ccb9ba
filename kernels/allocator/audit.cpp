#include "portbench/kernels/allocator/audit.hpp"

#include <algorithm>
#include <cstring>

#include "portbench/portable/allocators.hpp"

namespace portbench::kernels {
namespace {

bench::Outcome wrong_block(const char* what, Index request, double expected, double actual) {
  return {.mismatch = {{what, request, expected, actual}}};
}

}  // namespace

Slots::Slots(Target& target, Index count, std::uint64_t seed)
    : target_(target), array_(target, "the blocks' addresses", {.extents = {count}}, seed, 0) {
  static_assert(sizeof(void*) == sizeof(double));
  clear();
}

std::vector<std::uintptr_t> Slots::read() const {
  std::vector<std::uintptr_t> addresses(count());
  constexpr Index chunk = Target::chunk_bytes / sizeof(void*);
  for (Index first = 0; first < count(); first += chunk) {
    const std::size_t bytes = std::min(chunk, count() - first) * sizeof(void*);
    std::memcpy(&addresses[first],
                target_.read(array_.data<std::byte>() + first * sizeof(void*), bytes), bytes);
  }
  return addresses;
}

void Slots::write(Index slot, std::uintptr_t address) {
  target_.write(array_.data<std::byte>() + slot * sizeof(void*), &address, sizeof(address));
}

void Slots::spoil(bench::Fault::Kind fault) {
  using Kind = bench::Fault::Kind;
  if (fault == Kind::overrun) return write(count(), 0);
  const std::vector<std::uintptr_t> addresses = read();
  const auto last = std::ranges::find_if(addresses.rbegin(), addresses.rend(),
                                         [](std::uintptr_t address) { return address != 0; });
  if (last == addresses.rend()) return;
  spoilt_ = {addresses.rend() - last - 1, *last};
  const std::uintptr_t wrong = fault == Kind::nan ? UINTPTR_MAX : *last + sizeof(double);
  write(spoilt_->first, fault == Kind::tail ? 0 : wrong);
}

void Slots::mend() {
  if (spoilt_) write(spoilt_->first, spoilt_->second);
  spoilt_.reset();
}

Holdings holdings_of(const std::vector<std::uintptr_t>& addresses, const RequestSizes& sizes) {
  Holdings held;
  for (Index request = 0; request < std::ssize(addresses); ++request) {
    if (addresses[request] == 0) continue;
    ++held.blocks;
    held.bytes += static_cast<Index>(sizes(request));
  }
  return held;
}

bench::Outcome verify_addresses(const std::vector<std::uintptr_t>& addresses,
                                const RequestSizes& sizes, Bounds bounds) {
  std::vector<std::pair<std::uintptr_t, Index>> blocks;
  for (Index request = 0; request < std::ssize(addresses); ++request) {
    const std::uintptr_t address = addresses[request];
    if (address == 0) continue;
    if (address % block_alignment_bytes != 0) {
      return wrong_block("the misalignment of the block", request, 0,
                         static_cast<double>(address % block_alignment_bytes));
    }
    if (!bounds.hold(address, sizes(request))) {
      return wrong_block("the largest offset in the pool for the block", request,
                         static_cast<double>(bounds.bytes - sizes(request)),
                         static_cast<double>(static_cast<Index>(address - bounds.first)));
    }
    blocks.emplace_back(address, request);
  }
  std::ranges::sort(blocks);
  for (std::size_t k = 1; k < blocks.size(); ++k) {
    const auto [address, request] = blocks[k - 1];
    const std::uintptr_t gap = blocks[k].first - address;
    if (gap >= sizes(request)) continue;
    return wrong_block("the overlap with the next one of the block", request, 0,
                       static_cast<double>(sizes(request) - gap));
  }
  return {.checked = std::ssize(blocks)};
}

bench::Outcome verify_count(const std::string& what, Index expected, Index actual) {
  if (actual == expected) return {};
  return {.mismatch = {{"the count of " + what, std::nullopt, static_cast<double>(expected),
                        static_cast<double>(actual)}}};
}

double footprint_ratio(const PoolStatistics& statistics, Index asked_bytes) {
  const std::size_t idle = statistics.empty_superblocks * statistics.superblock_bytes;
  return static_cast<double>(statistics.footprint_bytes - idle) /
         static_cast<double>(std::max<Index>(asked_bytes, 1));
}

}  // namespace portbench::kernels
