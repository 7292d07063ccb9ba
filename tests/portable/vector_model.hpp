#pragma once

#include <utility>

#include "portable/model.hpp"
#include "portbench/portable/vector.hpp"

namespace portbench::test {

struct IsOdd {
  PORTBENCH_FUNCTION bool operator()(int value) const { return value % 2 != 0; }
};

/// Takes our vector and a `std::vector` through the same random operations.
template <class Exec>
class VectorModel {
 public:
  VectorModel(const Exec& exec, Buffers buffers, int seed)
      : exec_(exec), ours_(exec, buffers), random_(seed) {}

  /// Looking syncs, so most steps do not look, and changes pile up on one side.
  void step() {
    const Index size = std::ssize(model_);
    const Index first = draw(random_, 0, size);
    const Range range{first, draw(random_, first, size)};
    const int value = static_cast<int>(draw(random_, 0, 999));
    const Index kind = draw(random_, 0, 19);
    if (kind < 11) {
      change_on_host(kind, range, value);
    } else if (kind < 17) {
      change_otherwise(kind, range, value);
    } else if (kind == 17) {
      ASSERT_TRUE(std::ranges::equal(std::as_const(ours_), model_));
    } else {
      std::vector<int> copy(size);
      exec_.copy_bytes(copy.data(), ours_.read_device().data(), size * sizeof(int));
      exec_.fence();
      ASSERT_EQ(copy, model_);
    }
    ASSERT_EQ(ours_.size(), std::ssize(model_));
    ASSERT_GE(ours_.capacity(), ours_.size());
  }

 private:
  template <class Change>
  void on_both(const Change& change) {
    change(ours_);
    change(model_);
  }

  void change_on_host(Index kind, Range range, int value) {
    const Index count = value % 40;
    const std::vector<int> some(count, value);
    switch (kind) {
      case 0:
        return on_both([&](auto& v) { v.insert(v.cbegin() + range.begin, value); });
      case 1:
        return on_both([&](auto& v) { v.insert(v.cbegin() + range.begin, count, value); });
      case 2:
        return on_both(
            [&](auto& v) { v.insert(v.cbegin() + range.end, some.begin(), some.end()); });
      case 3:
        return on_both([&](auto& v) { v.erase(v.cbegin() + range.begin, v.cbegin() + range.end); });
      case 4:
        return on_both([&](auto& v) { v.resize(range.end + count, value); });
      case 5:
        return on_both([&](auto& v) { v.empty() ? v.clear() : v.pop_back(); });
      case 6:
        return on_both([&](auto& v) { v.reserve(value); });
      case 7:
        if (range.begin < range.end) on_both([&](auto& v) { v[range.begin] = value; });
        return;
      default:
        return on_both([&](auto& v) { v.push_back(value); });
    }
  }

  void change_otherwise(Index kind, Range range, int value) {
    if (kind == 11) return on_both([&](auto& v) { v.assign(value % 200, value); });
    if (kind == 12) return append(value % 100, value | 1);
    if (kind == 13) {
      Vector<int, Exec> other = value % 2 == 0 ? ours_ : std::move(ours_);
      ours_ = std::move(other);
      return;
    }
    std::fill(model_.begin() + range.begin, model_.begin() + range.end, value);
    if (kind == 14) {
      std::ranges::fill(ours_.write_host(range), value);
    } else {
      deep_copy(exec_, ours_.write_device(range), value);
    }
  }

  /// Equal values among zeros, since the order of appended elements is free.
  void append(Index count, int odd) {
    const View<int, 2, typename Exec::memory_space> pairs("pairs", {count, 2});
    deep_copy(exec_, subview(pairs, all, 0), odd);
    const View<int, 1, typename Exec::memory_space> source(pairs.data(), {2 * count});
    const bool fits = ours_.size() + count <= ours_.capacity();
    const Appended appended = ours_.append_if(source, IsOdd{});
    ASSERT_EQ(appended.needed, std::ssize(model_) + count);
    ASSERT_EQ(appended.fitted, fits);
    if (fits) model_.insert(model_.end(), count, odd);
  }

  Exec exec_;
  Vector<int, Exec> ours_;
  std::vector<int> model_;
  Random random_;
};

template <class Exec>
void expect_vector_follows_the_model(const Exec& exec, Buffers buffers) {
  for (int seed = 0; seed < 10; ++seed) {
    VectorModel model(exec, buffers, seed);
    for (int step = 0; step < 3000; ++step)
      ASSERT_NO_FATAL_FAILURE(model.step()) << "seed " << seed << ", step " << step;
  }
}

}  // namespace portbench::test
