#include "portable/model.hpp"

#include <set>

#include "portbench/portable/detail/divider.hpp"
#include "portbench/portable/subview.hpp"

namespace portbench::test {
namespace {

std::vector<Index> offsets_of(const View<char>& view, const char* base) {
  std::vector<Index> offsets(view.size());
  for (Index n = 0; n < view.size(); ++n) offsets[n] = &view.flat(n) - base;
  return offsets;
}

/// Slices the model and the view alike: dimensions by index, range and `all` in turn from `Kind`.
template <int Kind, std::size_t... D>
void expect_subview_follows_the_model(Random& random, std::index_sequence<D...> /*dimensions*/) {
  std::vector<Index> extents = random_extents(random, sizeof...(D));
  std::ranges::replace(extents, 0, 1);
  const Model whole = random_layout(random, extents);
  const View<char> memory("memory", {whole.first + whole.shape().span()});
  Model part{.first = whole.first};
  [[maybe_unused]] const auto slice = [&]<std::size_t Dimension>() {
    constexpr int kind = (Kind + Dimension) % 3;
    const Index begin = kind == 2 ? 0 : draw(random, 0, extents[Dimension] - 1);
    const Index end = kind == 2 ? extents[Dimension] : draw(random, begin, extents[Dimension]);
    part.first += begin * whole.strides[Dimension];
    if (kind != 0) {
      part.extents.push_back(end - begin);
      part.strides.push_back(whole.strides[Dimension]);
    }
    return std::get<kind>(std::tuple{begin, Range{begin, end}, all});
  };
  const std::tuple slices{slice.template operator()<D>()...};
  const View<char> view(memory.data() + whole.first, whole.shape());
  const View<char> dynamic = subview(view, std::get<D>(slices)...);
  ASSERT_EQ(dynamic.extents(), Extents(part.extents));
  ASSERT_EQ(offsets_of(dynamic, memory.data()), part.offsets());
  ASSERT_TRUE(dynamic == subview(View<char, sizeof...(D)>(view), std::get<D>(slices)...));
}

TEST(Model, SubviewsOfEveryRank) {
  Random random(1);
  const auto at_rank = [&](auto dimensions) {
    for (int round = 0; round < 40; ++round) {
      expect_subview_follows_the_model<0>(random, dimensions);
      expect_subview_follows_the_model<1>(random, dimensions);
      expect_subview_follows_the_model<2>(random, dimensions);
    }
  };
  [&]<std::size_t... Rank>(std::index_sequence<Rank...>) {
    (at_rank(std::make_index_sequence<Rank>{}), ...);
  }(std::make_index_sequence<8>{});
}

TEST(Model, MergingKeepsEachPairOfElementsAndLeavesNothingToMerge) {
  for (int seed = 0; seed < 500; ++seed) {
    Random random(seed);
    const std::vector<Index> extents = random_extents(random, seed % 8);
    const std::array given{random_layout(random, extents), random_layout(random, extents)};
    const detail::Walk walk =
        detail::merge_dimensions(std::array{given[0].shape(), given[1].shape()});
    std::array<Model, 2> merged;
    for (int k = 0; k < 2; ++k) {
      merged[k] = {{walk.extents.begin(), walk.extents.begin() + walk.rank},
                   {walk.strides[k].begin(), walk.strides[k].begin() + walk.rank},
                   given[k].first};
    }
    const auto pairs = [](const std::array<Model, 2>& models) {
      std::vector<Index> codes = models[0].offsets();
      std::ranges::transform(codes, models[1].offsets(), codes.begin(),
                             [](Index a, Index b) { return a << 32U | b; });
      std::ranges::sort(codes);
      return codes;
    };
    ASSERT_EQ(pairs(merged), pairs(given)) << "seed " << seed;
    for (int d = 1; d < walk.rank; ++d) {
      const auto continues = [&](int k) {
        return walk.strides[k][d] == walk.strides[k][d - 1] * walk.extents[d - 1];
      };
      ASSERT_FALSE(continues(0) && continues(1)) << "seed " << seed;
    }
  }
}

TEST(Model, OverlapAndContiguityAreExactForAnyStrides) {
  const std::vector<int> memory(400);
  Random random(2);
  int overlapping = 0;
  for (int round = 0; round < 5000; ++round) {
    std::array<Model, 2> models;
    for (Model& model : models) {
      model.first = draw(random, 0, 20);
      for (Index d = draw(random, 0, 3); d > 0; --d) {
        model.extents.push_back(draw(random, 1, 4));
        model.strides.push_back(draw(random, 0, 12));
      }
    }
    const auto region = [&](int k) {
      return detail::Region{&memory[models[k].first], models[k].shape(), sizeof(int)};
    };
    const std::vector<Index> offsets = models[0].offsets();
    const std::set<Index> used(offsets.begin(), offsets.end());
    const bool shared = std::ranges::any_of(models[1].offsets(),
                                            [&](Index offset) { return used.contains(offset); });
    overlapping += shared ? 1 : 0;
    ASSERT_EQ(detail::overlap(region(0), region(1)), shared) << "round " << round;
    const bool distinct = used.size() == offsets.size();
    ASSERT_EQ(region(0).shape.is_contiguous(),
              distinct && region(0).shape.span() == std::ssize(used));
    if (distinct) {
      ASSERT_NO_THROW(detail::require_safe_to_write(region(0), {}));
    } else {
      ASSERT_THROW(detail::require_safe_to_write(region(0), {}), InvalidArgument);
    }
  }
  EXPECT_GT(overlapping, 500);
}

template <class U>
void expect_exact_division() {
  constexpr U largest = detail::Divider<U>::largest;
  Random random(3);
  for (int round = 0; round < 20'000; ++round) {
    const U power = U{1} << (round % (8 * sizeof(U) - 1));
    const U drawn = static_cast<U>(random()) % power + 1;
    for (const U divisor : {power, U{power + 1}, drawn, largest}) {
      const U any = static_cast<U>(random()) % largest;
      for (const U dividend :
           {U{0}, any, U{any / divisor * divisor}, U{largest / divisor * divisor - 1}, largest}) {
        U value = dividend;
        ASSERT_EQ(detail::Divider<U>(divisor).split(value), dividend % divisor);
        ASSERT_EQ(value, dividend / divisor);
      }
    }
  }
}

TEST(Model, DividersOfBothWidthsAreExact) {
  expect_exact_division<std::uint32_t>();
  expect_exact_division<std::uint64_t>();
}

TEST(Model, CopiesOnTheCpu) {
  expect_copies_follow_the_model<double>(Serial());
  expect_copies_follow_the_model<std::uint8_t>(OpenMP(3));
}

TEST(Model, BlasOnTheCpu) {
  expect_blas_follows_the_model(Serial());
  expect_blas_follows_the_model(OpenMP(3));
}

}  // namespace
}  // namespace portbench::test
