#include <cuda/std/mdspan>
#include <thread>

#include "portable/stream_model.hpp"
#include "portable/vector_model.hpp"
#include "portbench/portable/mdspan.hpp"
#include "portbench/portable/parallel.hpp"
#include "portbench/portable/subview.hpp"
#include "support/gpu.hpp"

namespace portbench::test {
namespace {

namespace standard = cuda::std;
using Three = standard::dextents<Index, 3>;

template <class Span>
void expect_same_elements(const View<int>& view, const Span& span) {
  ASSERT_EQ(view.extents(), (Extents{span.extent(0), span.extent(1), span.extent(2)}));
  ASSERT_EQ(view.span(), span.mapping().required_span_size());
  for (Index n = 0; n < view.size(); ++n) {
    const Index i = n / view.extent(2) / view.extent(1);
    const Index j = n / view.extent(2) % view.extent(1);
    const Index k = n % view.extent(2);
    ASSERT_EQ(&view(i, j, k), &span(i, j, k));
  }
}

void number_cyclically(const Cuda& exec, const View<float, 2, CudaSpace>& view) {
  parallel_for(
      exec, indices_of(view),
      PORTBENCH_LAMBDA(Index i, Index j) { view(i, j) = static_cast<float>((3 * i + j) % 13); });
}

// These two need the toolkit's headers, but no GPU.
TEST(Mdspan, AgreesOnEveryLayout) {
  Random random(4);
  for (int round = 0; round < 100; ++round) {
    const std::vector<Index> e = random_extents(random, 3);
    const Model model = random_layout(random, e);
    const View<int> strided("strided", model.shape());
    const View<int> left("left", Extents(e), Layout::left);
    const View<int> right("right", Extents(e));
    const Three extents(e[0], e[1], e[2]);
    const standard::array<Index, 3> strides{model.strides[0], model.strides[1], model.strides[2]};
    expect_same_elements(left,
                         standard::mdspan<int, Three, standard::layout_left>(left.data(), extents));
    expect_same_elements(right, standard::mdspan<int, Three>(right.data(), extents));
    expect_same_elements(strided, standard::mdspan(strided.data(), standard::layout_stride::mapping(
                                                                       extents, strides)));
  }
}

TEST(Mdspan, AgreesOnSubviewsAndTheirCopies) {
  Random random(5);
  const View<int> whole("whole", {5, 6, 7, 8});
  std::iota(whole.data(), whole.data() + whole.size(), 0);
  const standard::mdspan<int, standard::dextents<Index, 4>> span(whole.data(), 5, 6, 7, 8);
  for (int round = 0; round < 100; ++round) {
    const Index index = draw(random, 0, 5);
    const Range a{draw(random, 0, 2), draw(random, 3, 5)};
    const Range b{draw(random, 0, 3), draw(random, 4, 8)};
    const View<int> part = subview(whole, a, index, all, b);
    const auto expected =
        standard::submdspan(span, standard::pair{a.begin, a.end}, index, standard::full_extent,
                            standard::pair{b.begin, b.end});
    expect_same_elements(part, expected);
    const View<int> copy("copy", part.extents(), Layout::left);
    deep_copy(Serial(), copy, part);
    for (Index n = 0; n < copy.size(); ++n) {
      ASSERT_EQ(copy.data()[n],
                expected(n % copy.extent(0), n / copy.extent(0) % 7, n / copy.extent(0) / 7));
    }
  }
}

TEST(Mdspan, ConvertsBothWays) {
  const View<int, 3> padded("padded", strided_shape({2, 1, 3}, {10, 0, 2}));
  expect_same_elements(padded, to_mdspan(padded));
  EXPECT_EQ(from_mdspan(to_mdspan(padded)), padded);
  EXPECT_EQ(to_mdspan(View<int, 2>("empty", {0, 3})).size(), 0);
  EXPECT_EQ(from_mdspan(to_mdspan(subview(padded, 1, 0, 2))).data(), &padded(1, 0, 2));
  const standard::mdspan<int, standard::extents<int, 2, 3>, standard::layout_left> left(
      padded.data());
  EXPECT_EQ(from_mdspan(left).layout(), Layout::left);
  EXPECT_EQ(&from_mdspan(left)(1, 2), &left(1, 2));
}

TEST(ModelOnGpu, Copies) {
  SKIP_WITHOUT_GPU();
  expect_copies_follow_the_model<double>(Cuda());
  expect_copies_follow_the_model<std::uint8_t>(Cuda());
}

TEST(ModelOnGpu, Blas) {
  SKIP_WITHOUT_GPU();
  expect_blas_follows_the_model(Cuda());
}

TEST(ModelOnGpu, CopiesInBoxes) {
  SKIP_WITHOUT_GPU();
  expect_copies_follow_the_model<std::uint8_t>(Cuda(), {60, large_extents});
  expect_copies_follow_the_model<std::uint16_t>(Cuda(), {30, large_extents});
  expect_copies_follow_the_model<float>(Cuda(), {30, large_extents});
  expect_copies_follow_the_model<double>(Cuda(), {30, large_extents});
}

TEST(ModelOnGpu, BlasInBoxes) {
  SKIP_WITHOUT_GPU();
  expect_blas_follows_the_model<float>(Cuda(), {48, large_extents});
  expect_blas_follows_the_model<double>(Cuda(), {48, large_extents});
}

TEST(Gpu, ReordersAndSumsMoreElementsThan32BitsCount) {
  SKIP_WITHOUT_GPU();
  const Cuda exec;
  const Index rows = 70'001;
  const Index columns = 62'003;
  if (exec.free_bytes() < 9 * static_cast<std::size_t>(rows * columns))
    GTEST_SKIP() << "the GPU has too little memory";
  const View<float, 2, CudaSpace> x("x", {rows, columns}, Layout::left);
  const View<float, 2, CudaSpace> y("y", {rows, columns});
  number_cyclically(exec, x);
  deep_copy(exec, y, x);
  const double squares = dot(exec, x);
  EXPECT_EQ(dot(exec, x, y), squares);
  axpby(exec, -1, x, 1, y);
  EXPECT_EQ(dot(exec, y), 0);
  EXPECT_GT(squares, static_cast<double>(x.size()));
}

TEST(ModelOnGpu, Vector) {
  SKIP_WITHOUT_GPU();
  expect_vector_follows_the_model(Cuda(), Buffers::separate);
}

TEST(ModelOnGpu, Streams) {
  SKIP_WITHOUT_GPU();
  expect_streams_follow_the_model<Cuda>({Cuda(), Cuda(), Cuda()}, Buffers::separate);
}

TEST(Gpu, GoesOnAfterMemoryThatCannotBeHad) {
  SKIP_WITHOUT_GPU();
  const Cuda exec;
  EXPECT_THROW((View<char, 1, CudaSpace>("vast", {Index{1} << 50U})), OutOfMemory);
  EXPECT_EQ(dot(exec, View<float, 1, CudaSpace>("zeros", {10})), 0);
}

TEST(Gpu, AnotherThreadsViewsLeaveARecordingWhole) {
  SKIP_WITHOUT_GPU();
  const Cuda exec;
  const View<float, 1, CudaSpace> x("x", {1000});
  const std::jthread other([](const std::stop_token& stop) {
    while (!stop.stop_requested()) deep_copy(View<float, 1, CudaSpace>("zeroed", {1000}), 1.0F);
  });
  for (int round = 1; round <= 100; ++round) {
    exec.record([&] {
      deep_copy(exec, x, static_cast<float>(round));
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    })();
    ASSERT_EQ(dot(exec, x), 1000.0 * round * round);
  }
}

TEST(Gpu, HostThreadsShareOneStreamForTheirDots) {
  SKIP_WITHOUT_GPU();
  const Cuda exec;
  std::vector<std::jthread> threads;
  for (const float value : {1.0F, 2.0F, 3.0F}) {
    threads.emplace_back([&exec, value] {
      const View<float, 1, CudaSpace> x("x", {100'000});
      deep_copy(exec, x, value);
      for (int round = 0; round < 100; ++round) EXPECT_EQ(dot(exec, x), 1e5 * value * value);
    });
  }
}

}  // namespace
}  // namespace portbench::test
