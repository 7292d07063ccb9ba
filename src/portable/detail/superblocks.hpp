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

  PORTBENCH_FUNCTION bool is_in_use(std::uint32_t k) const { return (in_use >> k & 1U) != 0; }
};

/// Blocks of one bitmap word, which the caller has marked.
struct Claim {
  static constexpr std::uint32_t none = UINT32_MAX;

  std::uint32_t start = 0;
  std::uint64_t bits = 0;

  /// The number in its superblock of the `k`-th, or `none`.
  PORTBENCH_FUNCTION std::uint32_t index(std::uint32_t k) const {
    std::uint64_t rest = bits;
    for (; k > 0 && rest != 0; --k) rest &= rest - 1;
    return rest == 0 ? none : start + native::lowest_bit(rest);
  }
};

/// The memory of a pool, and the steps that all threads of all back ends take on it. One thread
/// takes or gives for up to `most_at_once` others. docs/pool.md has the invariants.
struct Superblocks {
  static constexpr std::uint32_t most_at_once = 32;
  /// An odd number of cache lines. With all shards of a class in one, an H200 served a third as
  /// many requests.
  static constexpr std::uint32_t cursors_for_a_shard = size_classes::count + 32;
  /// A header has a 32-byte sector to itself, which gains 5% there.
  static constexpr std::uint32_t header_spacing = 4;

  std::byte* blocks;
  std::uint64_t* headers;
  std::uint64_t* bitmaps;   ///< a bit for each block, set while it is in use
  std::uint32_t* cursors;   ///< for each shard and class, 1 + the superblock to try first
  std::uint64_t* failures;  ///< followed by a word with a bit for each fine class that is admitted
  ThreadCaches* caches;     ///< null on a GPU
  std::size_t largest_bytes;
  std::uint64_t
      shard_shifts;  ///< of the first 16 powers, in 4 bits each; later ones share the last
  std::uint32_t count;
  std::uint32_t most_fine_classes;
  int smallest_shift;
  int superblock_shift;
  int bitmap_shift;  ///< words for each superblock
  int shard_shift;   ///< shards of the class that has the most

  /// For 1 to `largest_bytes`.
  PORTBENCH_FUNCTION int class_of(std::size_t bytes) const {
    const int size_class =
        size_classes::holding(static_cast<std::uint32_t>((bytes - 1) >> smallest_shift) + 1);
    const int power = size_classes::power_of(size_class);
    return size_class == power || admits(size_class) ? size_class : power;
  }

  PORTBENCH_FUNCTION std::size_t block_bytes(int size_class) const {
    return std::size_t{size_classes::units_of(size_class)} << smallest_shift;
  }

  PORTBENCH_FUNCTION std::uint32_t capacity(int size_class) const {
    return size_classes::blocks_in_power(superblock_shift - smallest_shift, size_class);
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
           (std::size_t{place.index * size_classes::units_of(place.size_class)} << smallest_shift);
  }

  /// For a live block, whose superblock cannot change its class.
  PORTBENCH_FUNCTION int class_at(const void* block) const {
    return header(static_cast<std::uint32_t>(offset_of(block) >> superblock_shift)).size_class();
  }

  PORTBENCH_FUNCTION BlockPlace locate(const void* block) const {
    return locate(block, class_at(block));
  }

  PORTBENCH_FUNCTION BlockPlace locate(const void* block, int size_class) const {
    const std::size_t offset = offset_of(block);
    const auto superblock = static_cast<std::uint32_t>(offset >> superblock_shift);
    const auto units = static_cast<std::uint32_t>(offset >> smallest_shift) &
                       ((1U << (superblock_shift - smallest_shift)) - 1);
    return {superblock, size_classes::block_of_unit(units, size_class), size_class};
  }

  /// Up to `wanted` blocks; none only if there is no room. Callers with different numbers mostly
  /// work on different superblocks.
  PORTBENCH_FUNCTION Grant take(int size_class, std::uint32_t wanted, std::uint32_t caller) const {
    const int shift = shard_shift_of(size_class);
    const std::uint32_t shard = (caller * 0x9E3779B1U) & ((1U << shift) - 1);
    std::uint32_t* const cursor =
        cursors + (shard << (shard_shift - shift)) * cursors_for_a_shard + size_class;
    const std::uint32_t current = native::atomic_load(cursor) - 1;

    Grant grant;
    if (current < count) grant = draw_tickets(current, size_class, wanted);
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
    BlockPlace place{grant.superblock, grant.first + k, size_class};
    if (grant.is_in_use(k)) place.index = claim_unused(place, 1).index(0);
    return address(place);
  }

  /// From 1 to `wanted` blocks, for tickets whose own are in use. `ticket` is one of them.
  ///
  /// A ticket proves that some bit of the superblock is clear, or is about to be. The blocks that
  /// have no ticket lie below those that have one. So the look tries some words there at random,
  /// which keeps the lookers apart, before it goes through all words.
  PORTBENCH_FUNCTION Claim claim_unused(BlockPlace ticket, std::uint32_t wanted) const {
    const std::uint32_t blocks_here = capacity(ticket.size_class);
    std::uint32_t scattered = ticket.index + 1;
    for (std::uint32_t tries = 0, start = 0;; tries += tries < random_tries ? 1 : 0) {
      scattered *= 0x9E3779B1U;
      start = tries < random_tries ? native::multiply_high(scattered, ticket.index + 1) & ~63U
                                   : start + 64;
      if (start >= blocks_here) start = 0;
      const std::uint32_t left = blocks_here - start;
      const std::uint64_t exists = left < 64 ? low_bits(left) : ~std::uint64_t{0};
      std::uint64_t* const word = bitmap_word(ticket.superblock, start);
      for (std::uint64_t clear = ~native::load_word(word) & exists; clear != 0;) {
        const std::uint64_t tried = some_of(clear, wanted, scattered >> 8U & 63U);
        clear = ~native::set_bits(word, tried) & exists;
        if ((clear & tried) != 0) return {start, clear & tried};
      }
    }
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
  /// The first look for room goes no further, and passes over superblocks that are well filled.
  static constexpr std::uint32_t near_superblocks = 256;
  /// The limit on walks that lose every race, which bounds the time of a request.
  static constexpr int most_walks = 4096;
  /// Words that a look for an unused block draws at random.
  static constexpr std::uint32_t random_tries = 8;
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

  /// Fine classes are admitted in the order in which they are asked for.
  PORTBENCH_FUNCTION bool admits(int fine_class) const {
    if (most_fine_classes >= 64) return true;
    const std::uint64_t bit = std::uint64_t{1} << size_classes::fine_number(fine_class);
    for (std::uint64_t seen = native::load_word(failures + 1); (seen & bit) == 0;) {
      const std::uint32_t admitted = native::count_bits(static_cast<std::uint32_t>(seen)) +
                                     native::count_bits(static_cast<std::uint32_t>(seen >> 32U));
      if (admitted >= most_fine_classes) return false;
      seen = native::replace_word(failures + 1, seen, seen | bit);
    }
    return true;
  }

  /// The many large fine classes have half the shards of their powers of two.
  PORTBENCH_FUNCTION int shard_shift_of(int size_class) const {
    const int power = size_classes::power_of(size_class);
    const int shift = shard_shifts >> 4 * (power < 15 ? power : 15) & 15U;
    return size_class != power && power > 4 && shift > 0 ? shift - 1 : shift;
  }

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

  /// Up to `wanted` of the set bits, from bit `turn` on and round the word.
  PORTBENCH_FUNCTION static std::uint64_t some_of(std::uint64_t bits, std::uint32_t wanted,
                                                  std::uint32_t turn) {
    const std::uint64_t turned = bits >> turn | bits << (-turn & 63U);
    std::uint64_t rest = turned;
    for (; wanted > 0 && rest != 0; --wanted) rest &= rest - 1;
    const std::uint64_t chosen = turned ^ rest;
    return chosen << turn | chosen >> (-turn & 63U);
  }

  /// If none is good, `first` tells how many tickets were drawn before.
  PORTBENCH_FUNCTION Grant draw_tickets(std::uint32_t superblock, int size_class,
                                        std::uint32_t wanted) const {
    const SuperblockHeader before{native::add_to_word(header_word(superblock), wanted)};
    if (before.size_class() == size_class)
      return {superblock, before.claimed(), before.grants(wanted, capacity(size_class))};
    // It has changed class since a cursor or a walk found it.
    count_freed(superblock, before.grants(wanted, capacity(before.size_class())));
    return {};
  }

  PORTBENCH_FUNCTION bool is_empty(SuperblockHeader seen) const {
    return seen.live(capacity(seen.size_class())) == 0;
  }

  PORTBENCH_FUNCTION std::uint32_t room(SuperblockHeader seen, int size_class) const {
    const std::uint32_t blocks_here = capacity(size_class);
    if (seen.size_class() == size_class) return blocks_here - seen.live(blocks_here);
    return is_empty(seen) ? blocks_here : 0;
  }

  PORTBENCH_FUNCTION bool is_open(SuperblockHeader seen, int size_class) const {
    return seen.size_class() == size_class && seen.claimed() < capacity(size_class);
  }

  /// Draws tickets, after renewing a superblock whose tickets are used up or of another class.
  PORTBENCH_FUNCTION Grant take_from(std::uint32_t superblock, SuperblockHeader seen,
                                     const Demand& demand) const {
    const std::uint32_t blocks_here = capacity(demand.size_class);
    while (!is_open(seen, demand.size_class)) {
      std::uint32_t left = room(seen, demand.size_class);
      if (left == 0) return {};
      // The last free blocks among many live ones take long to find, so they get no tickets now.
      const std::uint32_t live = blocks_here - left;
      const std::uint32_t spare = (live < left ? live : left) / 4;
      left -= spare;
      const Grant grant{superblock, live + spare, demand.wanted < left ? demand.wanted : left};
      const SuperblockHeader renewed =
          seen.renewed(demand.size_class, grant.first + grant.count, spare);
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
    const std::uint32_t filled =
        static_cast<std::uint32_t>(std::uint64_t{ticket} * size_classes::units_of(size_class) >>
                                   (superblock_shift - smallest_shift));
    return filled > 0 ? filled - 1 : 0;
  }

  /// One thread that fills many superblocks would pass them all again for each. So far from home it
  /// takes the next one if that is empty, and searches only for every sixteenth.
  PORTBENCH_FUNCTION Grant take_next(const Demand& demand, const Grant& none) const {
    const std::uint32_t next = demand.used_up + 1;
    const std::uint32_t from_home = next + (next < demand.home ? count : 0) - demand.home;
    if (next == 0 || next >= count || from_home < 32 || from_home % 16 == 0) return none;
    const SuperblockHeader seen = header(next);
    return is_empty(seen) ? take_from(next, seen, demand) : none;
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
  // NOLINTNEXTLINE(readability-function-cognitive-complexity): its headers stay in registers
  PORTBENCH_FUNCTION Walk walk(const Demand& demand, bool choosy, std::uint32_t passes) const {
    const int size_class = demand.size_class;
    const std::uint32_t length = length_of_walk(choosy);
    const std::uint32_t blocks_here = capacity(size_class);
    const std::uint32_t too_little = choosy ? blocks_here * 7 / 16 : 0;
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
        const bool is_ours = seen[k].size_class() == size_class;
        if (is_ours) result.versions += seen[k].version() + 1;
        if (is_ours ? seen[k].claimed() < blocks_here || seen[k].freed() > too_little
                    : is_empty(seen[k])) {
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
