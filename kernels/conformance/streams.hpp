#pragma once

#include <utility>

#include "portbench/kernels/conformance/suite.hpp"
#include "portbench/portable/blas.hpp"
#include "portbench/portable/dual_view.hpp"
#include "portbench/portable/vector.hpp"

// Work on several execution spaces, and memory that outlives its owner.
namespace portbench::kernels::conformance {

/// A second execution space. On a GPU it gets a queue of work first, so that a missing wait shows.
template <class Exec>
class Other {
 public:
  explicit Other(const Exec& own) : exec_(beside(own)) {}

  const Exec& busy() const {
    for (int k = 0; k < (ballast_.size() > 0 ? 30 : 0); ++k) scale(exec_, 1, ballast_);
    return exec_;
  }

 private:
  static Exec beside(const Exec& own) {
    if constexpr (requires { own.device(); }) {
      return Exec(own.device());
    } else if constexpr (std::is_default_constructible_v<Exec>) {
      return Exec();
    } else {
      return own;
    }
  }

  Exec exec_;
  On<double, Exec> ballast_{"ballast", {Exec::memory_space::device_accessible ? 1 << 24 : 0}};
};

template <class Exec>
void containers_wait_for_other_spaces(const Exec& exec) {
  const Other other(exec);
  Vector<double, Exec> vector(exec, 100, 1.0, Buffers::separate);
  const On<double, Exec> ones = vector.write_device();
  scale(other.busy(), 2, ones);
  expect_equal("the vector's element", std::as_const(vector)[0], 2);

  const DualView<double, Exec> dual(exec, "dual", {100}, Buffers::separate);
  dual.write_host()(0) = 1;
  const On<double, Exec> device = dual.write_device();
  scale(other.busy(), 2, device);
  expect_equal("the dual view's element", dual.read_host()(0), 2);

  // A sync must not overwrite what the other space has yet to read.
  const On<double, Exec> copy("copy", {100});
  deep_copy(other.busy(), copy, vector.read_device());
  vector[0] = 7;
  vector.sync_device();
  expect_equal("the copy from before the change", dot(exec, copy), 400);
}

template <class Exec>
void values_wait_for_other_spaces(const Exec& exec) {
  const Other other(exec);
  const auto x = holding<double>(exec, {1, 2});
  scale(other.busy(), 2, x);
  expect_equal("the dot", dot(exec, x), 20);
  double first = 0;
  scale(other.busy(), 2, x);
  deep_copy(exec, first, subview(x, 0));
  expect_equal("the first element", first, 4);
  scale(other.busy(), 2, x);
  expect_equal("the mirror's element", mirror_with_copy(x)(1), 16);
}

template <class Exec>
void own_work_of_a_vector_is_ordered(const Exec& exec) {
  const Other other(exec);
  Vector<double, Exec> vector(exec, 100, 1.0, Buffers::separate);
  const On<double, Exec> before = vector.write_device();
  scale(other.busy(), 2, before);
  vector.assign(100, 3);
  scale(other.busy(), 2, On<double, Exec>(vector.write_device()));
  vector.reserve(1000);
  expect("nothing is appended", vector.append([](const Appender<double>& /*to*/) {}).fitted);
  expect_equal("an element that was assigned, doubled and moved", std::as_const(vector)[99], 6);
}

template <class Exec>
void device_views_outlive_their_vector(const Exec& exec) {
  const Other other(exec);
  for (const Buffers buffers : {Buffers::shared_if_possible, Buffers::separate}) {
    On<double, Exec> before_growth;
    On<double, Exec> before_end;
    {
      Vector<double, Exec> vector(exec, {1, 2, 3}, buffers);
      before_growth = vector.write_device();
      expect_equal("the users of the elements", static_cast<double>(before_growth.use_count()), 2);
      scale(other.busy(), 2, before_growth);
      vector.resize(1000, 1);
      before_end = vector.write_device();
      scale(other.busy(), 2, before_end);
    }
    expect_equal("the squares in the view from before the end", dot(exec, before_end),
                 224 + 4 * 997);
    expect_values("the view from before the growth", memory_of(exec, before_growth), {2, 4, 6});
    expect_equal("its users", static_cast<double>(before_growth.use_count()), 1);
  }
}

template <class Exec>
void add_stream_checks(Suite<Exec>& suite) {
  suite.add("stream/containers_wait", containers_wait_for_other_spaces);
  suite.add("stream/values_wait", values_wait_for_other_spaces);
  suite.add("stream/own_work_of_a_vector", own_work_of_a_vector_is_ordered);
  suite.add("stream/views_outlive_their_vector", device_views_outlive_their_vector);
}

}  // namespace portbench::kernels::conformance
