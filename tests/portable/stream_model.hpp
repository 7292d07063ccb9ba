#pragma once

#include <deque>
#include <numeric>

#include "portable/model.hpp"
#include "portbench/portable/dual_view.hpp"
#include "portbench/portable/mirror.hpp"
#include "portbench/portable/vector.hpp"

namespace portbench::test {

/// Gives a vector and a dual view to several execution spaces in turn, and keeps views past the
/// growth and the end of their vector. It fences only between two kernels on different spaces, as
/// the manual asks.
template <class Exec>
class StreamModel {
 public:
  StreamModel(const std::vector<Exec>& spaces, Buffers buffers, int seed)
      : spaces_(spaces), buffers_(buffers), random_(seed) {}

  void step() {
    const int value = static_cast<int>(draw(random_, 1, 99));
    switch (draw(random_, 0, 10)) {
      case 0:
        ours_->push_back(value);
        return model_.push_back(value);
      case 1:
        ours_->assign(value, value);
        return model_.assign(value, value);
      case 2:
      case 3:
        return negate(ours_->write_device(), model_);
      case 4:
        return negate(dual_.write_device(), dual_model_);
      case 5:
        dual_.write_host()(value % 7) = dual_model_[value % 7] = value;
        return;
      case 6:
        return keep_a_view(value % 2 == 0);
      case 7:
        EXPECT_THROW(ours_->reserve(Index{1} << 62U), InvalidArgument);
        EXPECT_THROW((void)ours_->append([](const auto&) { throw std::domain_error("no"); }),
                     std::domain_error);
        return;
      case 8:
        ASSERT_TRUE(std::ranges::equal(std::as_const(*ours_), model_));
        return;
      case 9:
        ASSERT_TRUE(std::equal(dual_model_.begin(), dual_model_.end(), dual_.read_host().data()));
        return;
      default:
        return check_a_kept_view();
    }
  }

 private:
  using Kept = View<const int, 1, typename Exec::memory_space>;

  const Exec& any_space() { return spaces_[draw(random_, 0, std::ssize(spaces_) - 1)]; }

  template <class V>
  void negate(const V& view, std::vector<int>& model) {
    const Exec& exec = any_space();
    if (const Exec* const last = std::exchange(last_space_[&model == &model_], &exec);
        last != &exec && last != nullptr)
      last->fence();
    scale(exec, -1, view);
    for (int& each : model) each = -each;
  }

  void keep_a_view(bool ends_vector) {
    kept_.emplace_back(ours_->read_device(), model_);
    if (ends_vector || ours_->capacity() > 1000) {
      ours_.emplace(any_space(), model_.begin(), model_.end(), buffers_);
    } else {
      model_.resize(ours_->capacity() + 1);
      ours_->resize(std::ssize(model_));
      ours_->sync_device();
    }
  }

  void check_a_kept_view() {
    if (kept_.empty()) return;
    const auto host = mirror_with_copy(kept_.front().first);
    ASSERT_EQ(std::vector(host.data(), host.data() + host.size()), kept_.front().second);
    kept_.pop_front();
  }

  std::vector<Exec> spaces_;
  Buffers buffers_;
  Random random_;
  std::optional<Vector<int, Exec>> ours_{std::in_place, spaces_.front(), buffers_};
  std::vector<int> model_;
  DualView<int, Exec, 1> dual_{spaces_.front(), "dual", {7}, buffers_};
  std::vector<int> dual_model_ = std::vector<int>(7);
  std::deque<std::pair<Kept, std::vector<int>>> kept_;
  std::array<const Exec*, 2> last_space_{};
};

template <class Exec>
void expect_streams_follow_the_model(const std::vector<Exec>& spaces, Buffers buffers) {
  for (int seed = 0; seed < 5; ++seed) {
    StreamModel model(spaces, buffers, seed);
    for (int step = 0; step < 2000; ++step)
      ASSERT_NO_FATAL_FAILURE(model.step()) << "seed " << seed << ", step " << step;
  }
}

}  // namespace portbench::test
