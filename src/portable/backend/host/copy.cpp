#include "portbench/portable/backend/host/copy.hpp"

#include "portbench/portable/backend/host/bands.hpp"
#include "portbench/portable/backend/host/bulk.hpp"
#include "portbench/portable/detail/boxing.hpp"
#include "portbench/portable/detail/word_loops.hpp"

namespace portbench::detail {
namespace {

/// A line that a row only partly fills must be read first, so those are asked for ahead.
void stream_rows(const Walk& walk, Share share, Index word_bytes, std::byte* to,
                 const std::byte* from) {
  if (!walk.has_unit_rows()) {  // a box at an edge may have one index in the fastest dimension
    return with_word(word_bytes, [&]<class Word>(Word) {
      transform_share<false>(walk, share, reinterpret_cast<Word*>(to),
                             std::array{reinterpret_cast<const Word*>(from)}, Same{}, false);
    });
  }
  RowCursor ahead(walk, share);
  const auto look_ahead = [&] {
    if (!ahead.advance()) return;
    std::byte* const first = to + ahead.offset(walk.strides[0]) * word_bytes;
    std::byte* const end = first + ahead.length * word_bytes;
    if (reinterpret_cast<std::uintptr_t>(first) % cache_line_bytes != 0)
      __builtin_prefetch(first, 1);
    if (reinterpret_cast<std::uintptr_t>(end) % cache_line_bytes != 0) __builtin_prefetch(end, 1);
  };
  for (int rows = 0; rows < 8; ++rows) look_ahead();
  for (RowCursor row(walk, share); row.advance(); look_ahead()) {
    stream_bytes(to + row.offset(walk.strides[0]) * word_bytes,
                 from + row.offset(walk.strides[1]) * word_bytes, row.length * word_bytes);
  }
}

}  // namespace

bool stream_reordered(const HostBackend& exec, const Walk& walk, std::size_t word_bytes, void* to,
                      const void* from) {
  if (walk.strides[0][0] != 1 || !find_crossing(walk)) return false;
  if (stream_in_bands(exec, walk, word_bytes, to, from)) return true;
  const int threads = exec.concurrency();
  const Staging staging(walk, word_bytes, threads);
  if (staging.boxes() == 0 && !walk.has_unit_rows()) return false;
  const auto stream = [&](const Walk& rows, Share share, const Staging::Addresses& starts) {
    stream_rows(rows, share, static_cast<Index>(word_bytes),
                static_cast<std::byte*>(const_cast<void*>(starts[0])),
                static_cast<const std::byte*>(starts[1]));
  };
  exec.on_each_thread([&](int thread) {
    if (staging.boxes() == 0) {
      stream(walk, share_of(walk.size, thread, threads), {to, from});
    } else {
      staging.visit(share_of(staging.boxes(), thread, threads), {to, from},
                    [&](const Walk& box, const Staging::Addresses& starts) {
                      stream(box, {0, box.size}, starts);
                    });
    }
    finish_streaming();
  });
  return true;
}

void copy_region(const HostBackend& exec, const Region& to, const Region& from) {
  copy_words(exec, to, from, [&]<class Word>(const Walk& walk, Word* output, const Word* input) {
    return walk.size * sizeof(Word) > host_cache_bytes(exec.concurrency()) / 2 &&
           stream_reordered(exec, walk, sizeof(Word), output, input);
  });
}

void fill_region(const HostBackend& exec, const Region& to, const void* value) {
  fill_words(exec, to, value);
}

}  // namespace portbench::detail
