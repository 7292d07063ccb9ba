#pragma once

#include "portbench/bench/workload.hpp"

/// For code that sets a case up. There is one copy for each set of traits, rank and type, and
/// optimising them all for speed would take most of the build's time.
#define PORTBENCH_SET_UP __attribute__((noinline, cold))

namespace portbench::kernels {

/// A run that holds views. std::function would compile their copying for each of hundreds of loops.
class Job {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job();
  virtual void run() const = 0;

  /// Takes ownership.
  static bench::Run adopt(const Job* job);
};

template <class F>
class JobOf final : public Job {
 public:
  PORTBENCH_SET_UP explicit JobOf(const F& function) : function_(function) {}
  PORTBENCH_SET_UP ~JobOf() override = default;
  void run() const override { function_(); }

 private:
  F function_;
};

template <class F>
bench::Run make_run(const F& function) {
  return Job::adopt(new JobOf<F>(function));
}

}  // namespace portbench::kernels
