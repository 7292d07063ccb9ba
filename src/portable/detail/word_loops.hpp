#pragma once

#include <array>
#include <cstring>

#include "portbench/portable/detail/words.hpp"

// Copy and fill for any back end. Its `transform_elements` must be declared before this header.
namespace portbench::detail {

/// `special(walk, output, input)` is the back end's own loop, and says whether it took the copy.
template <class Exec, class Special>
void copy_words(const Exec& exec, const Region& to, const Region& from, const Special& special) {
  for_each_word_walk(std::array{to, from}, true, [&](const WordWalk& words) {
    with_word(words.word_bytes, [&]<class Word>(Word) {
      auto* const output = to.words<Word>(words.offset_bytes);
      const auto* const input = from.words<Word>(words.offset_bytes);
      if (!special(words.walk, output, input))
        transform_elements<false>(exec, words.walk, output, std::array{input}, Same{});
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
