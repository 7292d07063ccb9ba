#include "portbench/portable/backend/cuda/copy.hpp"
#include "portbench/portable/backend/cuda/exact_dot.cuh"
#include "portbench/portable/backend/cuda/narrow_boxes.cuh"
#include "portbench/portable/backend/cuda/transform.cuh"
#include "portbench/portable/detail/word_loops.hpp"

namespace portbench::detail {

void copy_on_device(const Cuda& exec, const Region& to, const Region& from) {
  copy_words(exec, to, from, [&]<class T>(const Walk& walk, T* output, const T* input) {
    if constexpr (Boxable<T>) {
      return false;
    } else {
      return copy_narrow_boxes(exec, walk, output, input);
    }
  });
}

void fill_region(const Cuda& exec, const Region& to, const void* value) {
  exec.require_reach(to.data);
  fill_words(exec, to, value);
}

// Here, since each file costs nvcc seconds before its first kernel.
template void exact_dot(const Cuda&, const Walk&, const float*, const float*, double*);
template void exact_dot(const Cuda&, const Walk&, const double*, const double*, double*);

}  // namespace portbench::detail
