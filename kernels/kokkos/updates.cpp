#include "portbench/kernels/kokkos/ranks.hpp"

// The element-wise kernels.
namespace portbench::kernels::kokkos {
namespace {

enum class Op { axpby, scale, mul, add, triad };

template <class F, Op Which>
struct Update {
  using T = typename F::Value;
  typename F::template Elements<T> out;
  typename F::template Elements<const T> x;
  typename F::template Elements<const T> y;
  T alpha;
  T beta;

  template <class... I>
  KOKKOS_INLINE_FUNCTION void operator()(I... i) const {
    if constexpr (Which == Op::axpby) out(i...) = alpha * x(i...) + beta * out(i...);
    if constexpr (Which == Op::scale) out(i...) = alpha * out(i...);
    if constexpr (Which == Op::mul) out(i...) = alpha * x(i...);
    if constexpr (Which == Op::add) out(i...) = x(i...) + y(i...);
    if constexpr (Which == Op::triad) out(i...) = x(i...) + alpha * y(i...);
  }
};

template <Op Which, int Highest>
Run bind_update(const PeerSite& site, const PeerLoop& loop) {
  return with_form<Highest>(site, loop, [&](const auto& space, auto form) -> Run {
    using F = decltype(form);
    using Body = Update<F, Which>;
    const auto input = [&](std::size_t k) {
      return view_of<decltype(Body::x)>(loop.arrays[std::min(k, loop.arrays.size() - 1)]);
    };
    const Body body{view_of<decltype(Body::out)>(loop.arrays[0]), input(1), input(2),
                    static_cast<typename F::Value>(loop.alpha),
                    static_cast<typename F::Value>(loop.beta)};
    return [policy = all_indices<F::rank, typename F::Layout>(space, loop.arrays[0]), body] {
      Kokkos::parallel_for(policy,
                           in_loop_order<F::rank, typename F::Layout, typename F::Space>(body));
    };
  });
}

}  // namespace

Run bind_updates(const PeerSite& site, const PeerLoop& loop) {
  if (loop.kernel == "axpby") return bind_update<Op::axpby, 6>(site, loop);
  if (loop.kernel == "scale") return bind_update<Op::scale, 3>(site, loop);
  if (loop.kernel == "mul") return bind_update<Op::mul, 3>(site, loop);
  if (loop.kernel == "add") return bind_update<Op::add, 3>(site, loop);
  return loop.kernel == "triad" ? bind_update<Op::triad, 3>(site, loop) : Run();
}

}  // namespace portbench::kernels::kokkos
