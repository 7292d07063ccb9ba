#include "portbench/portable/backend/host/copy.hpp"

#include <cstring>

#include "portbench/portable/backend/host/bulk.hpp"
#include "portbench/portable/backend/host/transpose.hpp"
#include "portbench/portable/detail/words.hpp"

namespace portbench::detail {

void copy_region(const HostBackend& exec, const Region& to, const Region& from) {
  for_each_word_walk(std::array{to, from}, true, [&](WordWalk words) {
    const std::optional<Tiling> tiling = plan_tiles(words.walk);
    with_word(words.word_bytes, [&]<class Word>(Word) {
      auto* const output = to.words<Word>(words.offset_bytes);
      const auto* const input = from.words<Word>(words.offset_bytes);
      if (tiling) {
        transpose(exec, *tiling, output, input);
      } else {
        transform_elements<false>(exec, words.walk, output, std::array{input}, Same{});
      }
    });
  });
}

void fill_region(const HostBackend& exec, const Region& to, const void* value) {
  for_each_word_walk({&to, 1}, false, [&](const WordWalk& words) {
    with_word(words.word_bytes, [&]<class Word>(Word word) {
      std::memcpy(&word, static_cast<const std::byte*>(value) + words.offset_bytes, sizeof(Word));
      transform_elements<false>(exec, words.walk, to.words<Word>(words.offset_bytes),
                                std::array<const Word*, 0>{}, Constant<Word>{word});
    });
  });
}

}  // namespace portbench::detail
