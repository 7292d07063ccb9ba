#pragma once

#include <cstddef>
#include <cstdint>

#include "portbench/portable/backend/handover.hpp"
#include "portbench/portable/backend/intrinsics.hpp"
#include "portbench/portable/backend/lanes.hpp"
#include "portbench/portable/detail/superblock_header.hpp"

namespace portbench::detail {

class ThreadCaches;

/// A block, by its superblock and its number there.
struct BlockPlace {
  std::uint32_t superblock;
  std::uint32_t index;
  int size_class;
};

/// The right to `count` blocks of one superblock.
struct Grant {
  std::uint32_t superblock = 0;
  std::uint32_t first = 0;  ///< ticket; ticket t stands for block t, unless that one is in use
  std::uint32_t count = 0;
  std::uint32_t in_use = 0;  ///< bit k: the block of ticket `first + k`
};

/// The memory of a pool, and the steps that all threads of all back ends take on it. One thread
/// takes or gives for up to `most_at_once` others. docs/pool.md has the invariants.
struct Superblocks {
  static constexpr std::uint32_t most_at_once = 32;
  /// A cache line. With all shards of a class in one, an H200 served a third as many requests.
  static constexpr std::uint32_t cursors_for_a_shard = 32;
  /// A header has a 32-byte sector to itself, which gains 5% there.
  static constexpr std::uint32_t header_spacing = 4;

  std::byte* blocks;
  std::uint64_t* headers;
  std::uint64_t* bitmaps;  ///< a bit for each block, set while it is in use
  std::uint32_t* cursors;  ///< for each shard and class, 1 + the superblock to try first
  std::uint64_t* failures;
  ThreadCaches* caches;  ///< null on a GPU
  std::size_t largest_bytes;
  std::uint64_t
      shard_shifts;  ///< of the first 16 classes, in 4 bits each; later ones share the last
  std::uint32_t count;
  int smallest_shift;
  int superblock_shift;
  int bitmap_shift;  ///< words for each superblock
  int shard_shift;   ///< shards of the class that has the most

  /// For 1 to `largest_bytes`.
  PORTBENCH_FUNCTION int class_of(std::size_t bytes) const {
    const auto units = static_cast<std::uint32_t>((bytes - 1) >> smallest_shift);
    return native::highest_bit(2 * units + 1);
  }

  PORTBENCH_FUNCTION std::uint32_t capacity(int size_class) const {
    return 1U << (superblock_shift - smallest_shift - size_class);
  }

  PORTBENCH_FUNCTION std::uint64_t* header_word(std::uint32_t superblock) const {
    return headers + std::size_t{superblock} * header_spacing;
  }

  PORTBENCH_FUNCTION SuperblockHeader header(std::uint32_t superblock) const {
    return {native::load_word(header_word(superblock))};
  }

  PORTBENCH_FUNCTION std::size_t offset_of(const void* block) const {
    return reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(blocks);
  }

  PORTBENCH_FUNCTION bool contains(const void* block) const {
    return offset_of(block) >> superblock_shift < count;
  }

  PORTBENCH_FUNCTION void* address(BlockPlace place) const {
    return blocks + (std::size_t{place.superblock} << superblock_shift) +
           (std::size_t{place.index} << (smallest_shift + place.size_class));
  }

  /// For a live block, whose superblock cannot change its class.
  PORTBENCH_FUNCTION BlockPlace locate(const void* block) const {
    const std::size_t offset = offset_of(block);
    const auto superblock = static_cast<std::uint32_t>(offset >> superblock_shift);
    const int size_class = header(superblock).size_class();
    const auto index = static_cast<std::uint32_t>(offset >> (smallest_shift + size_class));
    return {superblock, index & (capacity(size_class) - 1), size_class};
  }

  /// Up to `wanted` blocks; none only if there is no room. Callers with different numbers mostly
  /// work on different superblocks.
  PORTBENCH_FUNCTION Grant take(int size_class, std::uint32_t wanted, std::uint32_t caller) const {
    const int shift = shard_shifts >> 4 * (size_class < 15 ? size_class : 15) & 15U;
    const std::uint32_t shard = (caller * 0x9E3779B1U) & ((1U << shift) - 1);
    std::uint32_t* const cursor =
        cursors + (shard << (shard_shift - shift)) * cursors_for_a_shard + size_class;
    const std::uint32_t current = native::atomic_load(cursor) - 1;

    Grant grant;
    if (current < count && header(current).size_class() == size_class)
      grant = draw_tickets(current, size_class, wanted);
    if (grant.count == 0) {
      const Demand demand{size_class, wanted, shard * (count >> shift), current};
      if constexpr (native::shortens_searches) grant = take_next(demand, grant);
      if (grant.count == 0) grant = search(demand, grant.first);
      native::atomic_store(cursor, grant.count == 0 ? 0 : grant.superblock + 1);
    }
    if (grant.count > 0) grant.in_use = mark(grant);
    return grant;
  }

  /// Block `k` of a grant. Call it once for each.
  PORTBENCH_FUNCTION void* block_of(const Grant& grant, std::uint32_t k, int size_class) const {
    const BlockPlace place{grant.superblock, grant.first + k, size_class};
    return address((grant.in_use >> k & 1U) == 0 ? place : find_unused(place));
  }

  /// The first half of giving back consecutive blocks.
  PORTBENCH_FUNCTION void unmark(BlockPlace first, std::uint32_t run) const {
    std::uint64_t* const word = bitmap_word(first.superblock, first.index);
    const std::uint32_t at = first.index % 64;
    native::clear_bits(word, low_bits(run) << at);
    if (at + run > 64) native::clear_bits(word + 1, low_bits(run) >> (64 - at));
  }

  /// The second half, for any blocks of one superblock.
  PORTBENCH_FUNCTION void count_freed(std::uint32_t superblock, std::uint32_t freed) const {
    native::add_to_word(header_word(superblock),
                        std::uint64_t{freed} << SuperblockHeader::freed_shift);
  }

  /// Gives one block back, or reports that it is none.
  PORTBENCH_RARE_FUNCTION void give_checked(const void* block) const {
    if (!contains(block)) return native::fail("a block is freed that is not from this pool");
    const BlockPlace place = locate(block);
    const auto offset = static_cast<Index>(offset_of(block));
    if (address(place) != block)
      return native::fail("offset %lld of the pool is freed, and no block starts there", offset);
    const std::uint64_t bit = std::uint64_t{1} << (place.index % 64);
    native::before_giving();
    if ((native::clear_bits(bitmap_word(place.superblock, place.index), bit) & bit) == 0)
      return native::fail("the block at offset %lld of the pool is freed twice", offset);
    count_freed(place.superblock, 1);
  }

 private:
  /// The first look for room goes no further, and passes over superblocks that are nearly full.
  static constexpr std::uint32_t near_superblocks = 256;
  /// The limit on walks that lose every race, which bounds the time of a request.
  static constexpr int most_walks = 4096;
  /// Headers that a walk reads at once, since a GPU takes long to answer.
  static constexpr std::uint32_t batch = 4;

  struct Demand {
    int size_class;
    std::uint32_t wanted;
    std::uint32_t home;
    std::uint32_t used_up;  ///< the superblock that was tried first
  };

  struct Walk {
    Grant grant;
    std::uint64_t versions = 0;  ///< summed over the superblocks of the class
    bool saw_room = false;
  };

  PORTBENCH_FUNCTION static std::uint64_t low_bits(std::uint32_t bits) {
    return (std::uint64_t{1} << bits) - 1;
  }

  PORTBENCH_FUNCTION std::uint64_t* bitmap_word(std::uint32_t superblock,
                                                std::uint32_t index) const {
    return bitmaps + (std::size_t{superblock} << bitmap_shift) + index / 64;
  }

  PORTBENCH_FUNCTION std::uint32_t mark(const Grant& grant) const {
    std::uint64_t* const word = bitmap_word(grant.superblock, grant.first);
    const std::uint32_t at = grant.first % 64;
    const std::uint64_t run = low_bits(grant.count);
    const std::uint64_t low = native::set_bits(word, run << at);
    const std::uint64_t high =
        at + grant.count > 64 ? native::set_bits(word + 1, run >> (64 - at)) << (64 - at) : 0;
    return static_cast<std::uint32_t>(((low >> at) | high) & run);
  }

  /// A ticket proves that some bit of the superblock is clear, or is about to be. The blocks that
  /// have no ticket are the lowest, so the look starts there and widens.
  PORTBENCH_FUNCTION BlockPlace find_unused(BlockPlace place) const {
    const std::uint32_t blocks_here = capacity(place.size_class);
    const std::uint64_t exists = blocks_here < 64 ? low_bits(blocks_here) : ~std::uint64_t{0};
    const std::uint32_t turn = place.index % 64;  // neighbours prefer different bits
    const std::uint32_t scattered = (place.index * 0x9E3779B1U) >> 8U;
    for (std::uint32_t range = 64, step = 0;; range < blocks_here ? range *= 2 : step += 64) {
      const std::uint32_t start = (scattered + step) & (range - 1) & ~63U;
      std::uint64_t* const word = bitmap_word(place.superblock, start);
      for (std::uint64_t clear = ~native::load_word(word) & exists; clear != 0;) {
        const int at = native::lowest_bit(clear >> turn != 0 ? clear >> turn << turn : clear);
        clear = ~native::set_bits(word, std::uint64_t{1} << at) & exists;
        if ((clear >> at & 1U) != 0) return {place.superblock, start + at, place.size_class};
      }
    }
  }

  /// If none is good, `first` tells how many tickets were drawn before.
  PORTBENCH_FUNCTION Grant draw_tickets(std::uint32_t superblock, int size_class,
                                        std::uint32_t wanted) const {
    const SuperblockHeader before{native::add_to_word(header_word(superblock), wanted)};
    const std::uint32_t good = before.grants(wanted, capacity(before.size_class()));
    if (before.size_class() == size_class) return {superblock, before.claimed(), good};
    count_freed(superblock, good);  // it changed class since the caller looked
    return {};
  }

  PORTBENCH_FUNCTION std::uint32_t room(SuperblockHeader seen, int size_class) const {
    const std::uint32_t live = seen.live(capacity(seen.size_class()));
    return live == 0 || seen.size_class() == size_class ? capacity(size_class) - live : 0;
  }

  PORTBENCH_FUNCTION bool is_open(SuperblockHeader seen, int size_class) const {
    return seen.size_class() == size_class && seen.claimed() < capacity(size_class);
  }

  /// Draws tickets, after renewing a superblock whose tickets are used up or of another class.
  PORTBENCH_FUNCTION Grant take_from(std::uint32_t superblock, SuperblockHeader seen,
                                     const Demand& demand) const {
    while (!is_open(seen, demand.size_class)) {
      const std::uint32_t left = room(seen, demand.size_class);
      if (left == 0) return {};
      const Grant grant{superblock, capacity(demand.size_class) - left,
                        demand.wanted < left ? demand.wanted : left};
      const SuperblockHeader renewed = seen.renewed(demand.size_class, grant.first + grant.count);
      const std::uint64_t found =
          native::replace_word(header_word(superblock), seen.word, renewed.word);
      if (found == seen.word) return grant;
      seen = {found};
    }
    return draw_tickets(superblock, demand.size_class, demand.wanted);
  }

  /// Takers that overshoot a superblock together would all try the same next one. So each passes
  /// over as many as those before it will fill.
  PORTBENCH_FUNCTION std::uint32_t spoken_for(std::uint32_t ticket, int size_class) const {
    const std::uint32_t filled = ticket >> (superblock_shift - smallest_shift - size_class);
    return filled > 0 ? filled - 1 : 0;
  }

  /// One thread that fills many superblocks would pass them all again for each. So far from home it
  /// takes the next one if that is empty, and searches only for every sixteenth.
  PORTBENCH_FUNCTION Grant take_next(const Demand& demand, const Grant& none) const {
    const std::uint32_t next = demand.used_up + 1;
    const std::uint32_t from_home = next + (next < demand.home ? count : 0) - demand.home;
    if (next == 0 || next >= count || from_home < 32 || from_home % 16 == 0) return none;
    const SuperblockHeader seen = header(next);
    return seen.live(capacity(seen.size_class())) == 0 ? take_from(next, seen, demand) : none;
  }

  PORTBENCH_FUNCTION std::uint32_t wrapped(std::uint32_t superblock) const {
    return superblock - (superblock < count ? 0 : count);
  }

  PORTBENCH_FUNCTION std::uint32_t length_of_walk(bool choosy) const {
    return choosy && count > near_superblocks ? near_superblocks : count;
  }

  /// First fit from the shard's home. That keeps long-lived blocks together, and shards apart:
  /// going on from the last superblock made them run into each other, at a third of the speed. A
  /// `choosy` walk is short, and may pass over room.
  PORTBENCH_FUNCTION Walk walk(const Demand& demand, bool choosy, std::uint32_t passes) const {
    const int size_class = demand.size_class;
    const std::uint32_t length = length_of_walk(choosy);
    const std::uint32_t too_little = choosy ? capacity(size_class) / 8 : 0;
    const auto at = [&](std::uint32_t step) { return wrapped(demand.home + step); };
    Walk result;
    for (std::uint32_t done = 0; done < length;) {
      SuperblockHeader seen[batch];
      PORTBENCH_UNROLL
      for (std::uint32_t k = 0; k < batch; ++k)
        seen[k] = header(at(done + k < length ? done + k : done));
      std::uint32_t found = batch;
      SuperblockHeader chosen{};
      PORTBENCH_UNROLL
      for (std::uint32_t k = 0; k < batch; ++k) {
        if (done + k >= length) break;
        if (seen[k].size_class() == size_class) result.versions += seen[k].version() + 1;
        if (is_open(seen[k], size_class) || room(seen[k], size_class) > too_little) {
          found = k;
          chosen = seen[k];
          break;
        }
      }
      done += found;
      if (found == batch) continue;
      const std::uint32_t superblock = at(done++);
      result.saw_room = true;
      if (choosy && superblock == demand.used_up) continue;  // too busy with frees to be renewed
      if (passes > 0) {
        --passes;
        continue;
      }
      result.grant = take_from(superblock, chosen, demand);
      if (result.grant.count > 0) break;
      if (choosy) done += spoken_for(result.grant.first, size_class);
    }
    return result;
  }

  /// Room can move while a walk goes on. But it leaves a used-up superblock only by a renewal, so
  /// two walks that see no room and no renewal prove that there was none in between.
  PORTBENCH_FUNCTION Grant search(Demand demand, std::uint32_t lost_ticket) const {
    Walk before{.saw_room = true};
    for (int walks = 0; walks < most_walks; ++walks) {
      const bool choosy = walks == 0;
      const Walk now =
          walk(demand, choosy, choosy ? spoken_for(lost_ticket, demand.size_class) : 0);
      if (now.grant.count > 0) return now.grant;
      if (!now.saw_room && !before.saw_room && now.versions == before.versions) break;
      if (!choosy) before = now;
      native::after_taking();
    }
    return {};
  }
};

}  // namespace portbench::detail
