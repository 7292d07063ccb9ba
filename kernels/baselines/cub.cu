#include "portbench/bench/failures.hpp"
#include "portbench/kernels/baselines/vendor.hpp"
#include "portbench/portable/backend/cuda/cuda.hpp"
#include "portbench/portable/backend/cuda/status.hpp"
#include "portbench/portable/view.hpp"

#if __has_include(<cub/device/device_transform.cuh>)
#define PORTBENCH_HAS_CUB_TRANSFORM
#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>
#endif

namespace portbench::kernels {

#ifdef PORTBENCH_HAS_CUB_TRANSFORM
namespace {

template <class T>
struct Identity {
  __device__ T operator()(T x) const { return x; }
};

template <class T>
struct Multiple {
  T alpha;
  __device__ T operator()(T x) const { return alpha * x; }
};

template <class T>
struct Combination {
  T alpha;
  T beta;
  __device__ T operator()(T x, T y) const { return alpha * x + beta * y; }
};

template <class T>
struct IndirectCombination {
  const T* alpha;
  const T* beta;
  __device__ T operator()(T x, T y) const { return __ldg(alpha) * x + __ldg(beta) * y; }
};

template <class T>
struct Below {
  T limit;
  __host__ __device__ bool operator()(T x) const { return x < limit; }
};

struct Square {
  __host__ __device__ double operator()(double x) const { return x * x; }
};

template <class T>
struct ProductAt {
  const T* x;
  const T* y;
  __host__ __device__ double operator()(Index i) const { return double{x[i]} * y[i]; }
};

template <class T>
class Cub final : public Vendor<T> {
 public:
  Cub(Cuda exec, const Rows& rows) : exec_(std::move(exec)), count_(rows.elements()) {}

  void copy(T* out, const T* x) override { transform(out, Identity<T>{}, x); }
  void scale(T alpha, T* y) override { multiply(y, alpha, y); }
  void multiply(T* out, T alpha, const T* x) override { compute(out, Multiple<T>{alpha}, x); }

  void combine(T* out, T alpha, const T* x, T beta, const T* y) override {
    compute(out, Combination<T>{alpha, beta}, x, y);
  }

  void axpby(const T* alpha, const T* x, const T* beta, T* y) override {
    compute(y, IndirectCombination<T>{alpha, beta}, x, static_cast<const T*>(y));
  }

  void dot(const T* x, const T* y, void* sum) override {
    if constexpr (!std::is_floating_point_v<T>) {
      refuse();
    } else if (x == y) {
      reduce(x, Square{}, sum);
    } else {
      reduce(thrust::counting_iterator<Index>(0), ProductAt<T>{x, y}, sum);
    }
  }

  void select_below(T* out, Index* count, const T* x, T limit) override {
    if constexpr (std::is_floating_point_v<T>) {
      with_storage([&](void* storage, std::size_t& bytes) {
        return cub::DeviceSelect::If(storage, bytes, x, out, count, count_, Below<T>{limit},
                                     exec_.stream());
      });
    } else {
      refuse();
    }
  }

  void scan(T* out, const T* x, bool is_inclusive) override {
    if constexpr (sizeof(T) == 1) {
      refuse();
    } else {
      with_storage([&](void* storage, std::size_t& bytes) {
        return is_inclusive
                   ? cub::DeviceScan::InclusiveSum(storage, bytes, x, out, count_, exec_.stream())
                   : cub::DeviceScan::ExclusiveSum(storage, bytes, x, out, count_, exec_.stream());
      });
    }
  }

 private:
  [[noreturn]] static void refuse() {
    throw base::RunError("cub is not built for that on integers");
  }

  template <class F, class... Inputs>
  void transform(T* out, const F& function, Inputs... inputs) {
    detail::check_cuda(cub::DeviceTransform::Transform(cuda::std::make_tuple(inputs...), out,
                                                       count_, function, exec_.stream()),
                       "running cub::DeviceTransform");
  }

  template <class F, class... Inputs>
  void compute(T* out, const F& function, Inputs... inputs) {
    if constexpr (std::is_floating_point_v<T>) {
      transform(out, function, inputs...);
    } else {
      refuse();
    }
  }

  template <class Iterator, class F>
  void reduce(Iterator input, const F& function, void* sum) {
    with_storage([&](void* storage, std::size_t& bytes) {
      const auto call = [&](auto count) {
        return cub::DeviceReduce::TransformReduce(storage, bytes, input, static_cast<double*>(sum),
                                                  count, cuda::std::plus<>{}, function, 0.0,
                                                  exec_.stream());
      };
      return count_ <= INT32_MAX ? call(static_cast<int>(count_)) : call(count_);
    });
  }

  /// The first run, which is never timed, sizes the temporary storage.
  template <class Call>
  void with_storage(const Call& call) {
    auto bytes = static_cast<std::size_t>(storage_.size());
    if (storage_.data() == nullptr) {
      detail::check_cuda(call(nullptr, bytes), "sizing CUB's storage");
      storage_ = View<std::byte, 1, CudaSpace>("cub storage", {static_cast<Index>(bytes)});
    }
    detail::check_cuda(call(storage_.data(), bytes), "running CUB");
  }

  Cuda exec_;
  Index count_;
  View<std::byte, 1, CudaSpace> storage_;
};

}  // namespace

template <class T>
std::shared_ptr<Vendor<T>> open_cub(const Cuda& exec, const Rows& rows) {
  return std::make_shared<Cub<T>>(exec, rows);
}
#else
template <class T>
std::shared_ptr<Vendor<T>> open_cub(const Cuda& /*exec*/, const Rows& /*rows*/) {
  throw bench::Unavailable("this toolkit's CUB has no DeviceTransform; rebuild with a newer one");
}
#endif

template std::shared_ptr<Vendor<float>> open_cub(const Cuda&, const Rows&);
template std::shared_ptr<Vendor<double>> open_cub(const Cuda&, const Rows&);
template std::shared_ptr<Vendor<std::int32_t>> open_cub(const Cuda&, const Rows&);
template std::shared_ptr<Vendor<std::uint8_t>> open_cub(const Cuda&, const Rows&);

}  // namespace portbench::kernels
