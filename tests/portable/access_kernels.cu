#include "portbench/portable/view.hpp"

// generated_access.cmake reads the PTX of these. Each pair differs in one trait.
using portbench::Traits;

template <class T, Traits Set = Traits::none>
using Line = portbench::View<T, 1, portbench::HostSpace, Set | Traits::unmanaged>;

template <class In, class Out>
__device__ void add_twice(const In& x, const Out& y) {
  y(0) += x(threadIdx.x);
  y(1) += x(threadIdx.x);
}

template <class In>
__device__ void sum_pair(const float* data, float* sum) {
  const In x(data, {2});
  *sum = x(0) + x(1);
}

extern "C" {
__global__ void with_none(Line<const float> x, Line<float> y) { add_twice(x, y); }
__global__ void with_random_access(Line<const float, Traits::random_access> x, Line<float> y) {
  add_twice(x, y);
}
__global__ void with_restrict(Line<const float, Traits::restrict> x,
                              Line<float, Traits::restrict> y) {
  add_twice(x, y);
}
__global__ void with_atomic(Line<const float> x, Line<float, Traits::atomic> y) { add_twice(x, y); }
__global__ void pair_with_none(const float* data, float* sum) {
  sum_pair<Line<const float>>(data, sum);
}
__global__ void pair_with_aligned(const float* data, float* sum) {
  sum_pair<Line<const float, Traits::aligned>>(data, sum);
}
}
