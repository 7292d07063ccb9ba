#include <gtest/gtest.h>

#include <numeric>
#include <set>
#include <vector>

#include "portbench/portable/backend/host/copy.hpp"
#include "portbench/portable/blas.hpp"

// Paths that a public call takes only past the last-level cache, tried on small data.
namespace portbench {
namespace {

TEST(Host, StreamingStoresCoverEveryAlignment) {
  constexpr Index count = 300'007;
  std::vector<float> from(count);
  std::iota(from.begin(), from.end(), 0.0F);
  for (const Index start : {0, 1, 15}) {
    const View<float> to("to", {count + 16});
    detail::transform_contiguous(
        to.data() + start, std::array<const float*, 1>{from.data()}, [](float x) { return x + 1; },
        0, count, true);
    for (Index i = -start; i < count + 16 - start; ++i) {
      ASSERT_EQ(to(start + i), i >= 0 && i < count ? from[i] + 1 : 0) << "start " << start;
    }
  }
}

TEST(Host, BothOrdersOfStreamsTakeEachPieceOnce) {
  for (const bool interleaved : {false, true}) {
    const auto streams = detail::Streams::of(40, 8, interleaved);
    std::vector<int> visits(detail::interleaved_streams * 40 / 8);
    for (Index round = 0; round < streams.rounds; ++round) {
      for (Index stream = 0; stream < detail::interleaved_streams; ++stream) {
        ++visits.at((round * streams.advance + stream * streams.distance) / 8);
      }
    }
    EXPECT_EQ(visits, std::vector(visits.size(), 1));
  }
}

template <class T>
void expect_streamed_transposition(Index rows, Index columns) {
  const View<T> from("from", {rows, columns});
  for (Index n = 0; n < from.size(); ++n) from.flat(n) = static_cast<T>(n % 251 + 1);
  const View<T> to("to", strided_shape({rows, columns}, {1, rows + 2}));
  ASSERT_TRUE(detail::stream_reordered(OpenMP(3), detail::walk_through(to, from), sizeof(T),
                                       to.data(), from.data()));
  for (Index position = 0; position < to.span(); ++position) {
    const Index row = position % (rows + 2);
    ASSERT_EQ(to.data()[position], row < rows ? from(row, position / (rows + 2)) : 0)
        << rows << " rows";
  }
}

TEST(Host, StreamedBoxesCoverEveryAlignment) {
  for (const Index rows : {17, 31, 33, 39, 67, 129, 301}) {
    expect_streamed_transposition<double>(rows, 2100);
    expect_streamed_transposition<double>(rows, 512);  // rows that share cache sets
    expect_streamed_transposition<std::uint8_t>(rows, 2001);
  }
}

TEST(Host, LargeArraysStartAtDifferentPlacesInTheirHugePages) {
  constexpr Index count = Index{1} << 18U;
  std::set<std::uintptr_t> places;
  for (int k = 0; k < 32; ++k) {
    const View<double> view("large", {count});
    view(0) = view(count - 1) = 1;
    places.insert(reinterpret_cast<std::uintptr_t>(view.data()) % (1U << 20U));
  }
  EXPECT_EQ(places.size(), 32);
}

TEST(Host, ALargeBlockKeepsItsBytesAsItGrows) {
  constexpr std::size_t huge = std::size_t{2} << 20U;
  for (int k = 0; k < 3; ++k) {
    std::size_t bytes = huge;
    auto* data = static_cast<char*>(HostSpace::allocate(bytes, Contents::zeroed));
    for (const std::size_t more : {huge + 1, 2 * huge, 9 * huge}) {
      data[0] = data[bytes - 1] = static_cast<char>(more / huge);
      data = static_cast<char*>(HostSpace::grow(data, bytes, more, bytes));
      EXPECT_EQ(data[0], static_cast<char>(more / huge));
      EXPECT_EQ(data[bytes - 1], data[0]);
      bytes = more;
    }
    data[bytes - 1] = 1;
    HostSpace::deallocate(data, bytes);
  }
}

TEST(Host, SharesCoverALoopAndDifferLittle) {
  for (const Index count : {Index{0}, Index{5}, Index{100'000'001}, INT64_MAX}) {
    Index next = 0;
    for (int thread = 0; thread < 7; ++thread) {
      const detail::Share share = detail::share_of(count, thread, 7);
      EXPECT_EQ(share.begin, next);
      EXPECT_LE(std::abs(share.end - share.begin - count / 7), 128);
      next = share.end;
    }
    EXPECT_EQ(next, count);
  }
}

TEST(Host, LoopsInsideLoopsRunWhole) {
  const OpenMP exec(2);
  const auto inner = [&](Index) {
    return parallel_reduce(exec, 10, [](Index i) { return i; }, Sum<Index>{});
  };
  EXPECT_EQ(parallel_reduce(exec, 4, inner, Sum<Index>{}), 180);
}

TEST(Host, ATeamWithoutRoomThrows) {
  const auto body = [](Team& team) { team.scratch<double>({3}); };
  EXPECT_THROW(parallel_for(OpenMP(2), Teams{4, 1, 16}, body), InvalidArgument);
}

}  // namespace
}  // namespace portbench
