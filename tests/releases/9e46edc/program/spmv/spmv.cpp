// y = A x for a sparse matrix in CSR format. Try: spmv run --impl all --param row_length=4,64
#include "portbench/kernels/own_kernels.hpp"

namespace portbench::kernels {

#ifdef __CUDACC__
template <class T>
__global__ void by_warps(Index n, const int* row, const int* col, const T* a, const T* x, T* y) {
  const Index i = (Index{blockIdx.x} * blockDim.x + threadIdx.x) / 32;  // a warp for each row
  if (i >= n) return;
  T sum = 0;
  for (Index k = row[i] + threadIdx.x % 32; k < row[i + 1]; k += 32) sum += a[k] * x[col[k]];
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_down_sync(~0U, sum, lanes);
  if (threadIdx.x % 32 == 0) y[i] = sum;
}
#endif

template <class T>
void spmv(KernelState& state) {
  const Index n = state.size();
  const Index length = state.count({.name = "row_length", .summary = "nonzeros", .usual = 16});
  if (n * length > INT32_MAX) state.skip("the matrix has too many nonzeros for 32-bit indices");
  const auto row = state.input<int>("row", {n + 1}), col = state.input<int>("col", {n * length});
  const auto a = state.input<T>("a", {n * length}), x = state.input<T>("x");
  const auto y = state.output<T>("y");
  state.fill(row, [=](Index i) { return i * length; });
  state.fill(col, [=](Index k) { return (k / length + 7 * (k % length)) % n; });
  state.work({.flops = 2 * n * length});

  const auto multiply_row = PORTBENCH_LAMBDA(Index i) {
    T sum = 0;
    for (int k = row(i); k < row(i + 1); ++k) sum += a(k) * x(col(k));
    y(i) = sum;
  };
  state.loop("portable", y, multiply_row);
  state.implement({"native", bench::ImplRole::baseline}, [=](const CompiledBackend& exec) {
#ifdef __CUDACC__
    by_warps<<<n / 8 + 1, 256, 0, exec.stream()>>>(n, row.data(), col.data(), a.data(), x.data(),
                                                   y.data());
#else
#pragma omp parallel for schedule(dynamic, 512) num_threads(exec.concurrency())
    for (Index i = 0; i < n; ++i) multiply_row(i);
#endif
  });

  const auto a0 = state.before(a), x0 = state.before(x);
  state.expect(y, {.roundings = length}, [=, col0 = state.before(col)](Index i) {
    double sum = 0;
    for (Index k = i * length; k < (i + 1) * length; ++k) sum += a0(k) * x0(col0(k));
    return sum;
  });
}

template <>
void add_own_kernels<CompiledBackend>(bench::Catalog& catalog) {
  add(catalog, {.name = "spmv", .layouts = {"right"}, .f32 = spmv<float>, .f64 = spmv<double>});
}

}  // namespace portbench::kernels
