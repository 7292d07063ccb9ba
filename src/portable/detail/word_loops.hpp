#pragma once

#include <array>
#include <cstring>

#include "portbench/portable/detail/tiling.hpp"
#include "portbench/portable/detail/words.hpp"

// Copy and fill for any back end. Its `transform_elements` must be declared before this header.
namespace portbench::detail {

/// `transpose(tiling, output, input)` is the back end's tiled copy.
template <class Exec, class Transpose>
void copy_words(const Exec& exec, const Region& to, const Region& from,
                const Transpose& transpose) {
  for_each_word_walk(std::array{to, from}, true, [&](WordWalk words) {
    const std::optional<Tiling> tiling = plan_tiles(words.walk);
    with_word(words.word_bytes, [&]<class Word>(Word) {
      auto* const output = to.words<Word>(words.offset_bytes);
      const auto* const input = from.words<Word>(words.offset_bytes);
      if (tiling) {
        transpose(*tiling, output, input);
      } else {
        transform_elements<false>(exec, words.walk, output, std::array{input}, Same{});
      }
    });
  });
}

template <class Exec>
void fill_words(const Exec& exec, const Region& to, const void* value) {
  for_each_word_walk({&to, 1}, false, [&](const WordWalk& words) {
    with_word(words.word_bytes, [&]<class Word>(Word word) {
      std::memcpy(&word, static_cast<const std::byte*>(value) + words.offset_bytes, sizeof(Word));
      transform_elements<false>(exec, words.walk, to.words<Word>(words.offset_bytes),
                                std::array<const Word*, 0>{}, Constant<Word>{word});
    });
  });
}

}  // namespace portbench::detail
