#include <sys/mman.h>

#include "portable/stream_model.hpp"
#include "portbench/kernels/conformance/algorithms.hpp"
#include "portbench/kernels/conformance/reproducible.hpp"
#include "portbench/kernels/conformance/streams.hpp"

namespace portbench::test {
namespace {

static_assert(Backend<Deferred>);
using Later = View<double, 1, DeferredSpace>;

TEST(Deferred, RunsNothingUntilItsOwnFence) {
  const Deferred a;
  const Deferred b;
  const Later x("x", {3});
  deep_copy(a, x, 5.0);
  b.fence();
  EXPECT_EQ(x.data()[2], 0);
  a.fence();
  EXPECT_EQ(x.data()[2], 5);
}

TEST(Deferred, FinishesItsWorkWhenItEnds) {
  const Later out("out", {3});
  {
    const Deferred exec;
    const Later x("x", {3});
    parallel_for(exec, 3, [x](Index i) { x(i) = 7; });
    deep_copy(exec, out, x);
  }
  EXPECT_EQ(out.data()[2], 7);
}

TEST(Deferred, PassesAnExceptionOnAtTheFence) {
  const Deferred exec;
  parallel_for(exec, 1, [](Index) { throw std::domain_error("late"); });
  EXPECT_THROW(exec.fence(), std::domain_error);
  EXPECT_NO_THROW(exec.fence());
}

TEST(Deferred, KeepsTheRulesThatValidateChecks) {
  using namespace kernels::conformance;
  for (const auto check :
       {containers_wait_for_other_spaces<Deferred>, values_wait_for_other_spaces<Deferred>,
        own_work_of_a_vector_is_ordered<Deferred>, device_views_outlive_their_vector<Deferred>,
        scans<Deferred>, lower_bounds<Deferred>, reproducible_dot_rounds_once<Deferred>})
    EXPECT_NO_THROW(check(Deferred()));
}

TEST(Streams, FollowTheModel) {
  expect_streams_follow_the_model<Deferred>({Deferred(), Deferred(), Deferred()},
                                            Buffers::separate);
  expect_streams_follow_the_model<Serial>({Serial(), Serial()}, Buffers::shared_if_possible);
}

TEST(Exceptions, ReachTheCallerFromEveryLoopAndLayout) {
  constexpr Index past_the_cache = 5'000'000;
  const auto f = [](double value) { return value == 1 ? throw std::domain_error("one") : value; };
  const auto g = [f](double a, double b) { return f(a) + b; };
  for (const HostBackend& exec : std::array<HostBackend, 2>{Serial(), OpenMP(2)}) {
    for (const Shape<>& shape :
         {Shape<>{1, 100}, Shape<>{1, past_the_cache}, Shape<>({300, 400}, Layout::left),
          strided_shape({10, 10}, {20, 2}), strided_shape({50, 20}, {30, 1})}) {
      const View<double, 2> x("x", shape);
      const View<double, 2> y("y", x.extents());
      x(x.extent(0) / 2, x.extent(1) / 2) = 1;
      const auto at = [=](Index i, Index j) { return f(x(i, j)); };
      EXPECT_THROW(transform(exec, x, f, x), std::domain_error);
      EXPECT_THROW(transform(exec, y, f, x), std::domain_error);
      EXPECT_THROW(transform_sum(exec, g, x, y), std::domain_error);
      EXPECT_THROW(parallel_for(exec, indices_of(x), at), std::domain_error);
      EXPECT_THROW(parallel_reduce(exec, indices_of(x), at, Sum<double>{}), std::domain_error);
    }
  }
}

TEST(Vector, GrowsAfterItsMappingWasSplit) {
  constexpr Index count = 3 << 17;
  Vector<Index, Serial> vector{Serial()};
  vector.reserve(count);
  for (Index i = 0; i < count; ++i) vector.push_back(i);
  ASSERT_EQ(madvise(vector.data(), 4096, MADV_DONTFORK), 0);
  vector.push_back(count);
  for (Index i = 0; i <= count; ++i) ASSERT_EQ(vector[i], i);
}

}  // namespace
}  // namespace portbench::test
