#include "portbench/kernels/blas/chain_step.hpp"
#include "portbench/kernels/kokkos/ranks.hpp"

// The dot products. Each reduces into a view in the back end's memory, and does not wait.
namespace portbench::kernels::kokkos {
namespace {

template <class F, bool Self, class Dimensions = std::make_index_sequence<F::rank>>
struct Product;

template <class F, bool Self, std::size_t... D>
struct Product<F, Self, std::index_sequence<D...>> {
  using value_type = double;
  typename F::template Elements<const typename F::Value> x;
  typename F::template Elements<const typename F::Value> y;

  KOKKOS_INLINE_FUNCTION void operator()(Position<D>... i, double& sum) const {
    const double left = x(i...);
    sum += left * (Self ? left : y(i...));
  }
};

template <class F>
struct Step {
  using T = typename F::Value;
  typename F::template Elements<const T> x;
  typename F::template Elements<T> y;
  ChainUpdate<T> update;

  template <class... I>
  KOKKOS_INLINE_FUNCTION void operator()(I... i) const {
    y(i...) = update(x(i...), y(i...));
  }
};

template <class T>
struct Coefficient {
  ChainCoefficient<double, T> step;
  KOKKOS_INLINE_FUNCTION void operator()(Index /*once*/) const { step(); }
};

template <class F, bool Self>
Run dot_into(const typename F::Space& space, const PeerLoop& loop) {
  using Body = Product<F, Self>;
  using Input = decltype(Body::x);
  const Body body{view_of<Input>(loop.arrays[0]), view_of<Input>(loop.arrays[Self ? 0 : 1])};
  const Kokkos::View<double, typename F::Space> sum(
      static_cast<double*>(loop.arrays[Self ? 1 : 2].data));
  return
      [policy = all_indices<F::rank, typename F::Layout>(space, loop.arrays[0]),
       turned = in_loop_order<F::rank, typename F::Layout, typename F::Space, BackwardsSum>(body),
       sum] { Kokkos::parallel_reduce(policy, turned, sum); };
}

template <class F>
Run chain(const typename F::Space& space, const PeerLoop& loop) {
  using T = typename F::Value;
  const Step<F> step{view_of<decltype(Step<F>::x)>(loop.arrays[0]),
                     view_of<decltype(Step<F>::y)>(loop.arrays[1]),
                     {static_cast<T*>(loop.arrays[4].data)}};
  const ChainFinalise finalise{static_cast<double>(step.x.size()),
                               static_cast<double*>(loop.arrays[3].data)};
  const Coefficient<T> coefficient{
      {finalise, static_cast<double*>(loop.arrays[2].data), static_cast<T*>(loop.arrays[4].data)}};
  return [=, dot = dot_into<F, false>(space, loop),
          policy = all_indices<F::rank, typename F::Layout>(space, loop.arrays[0])] {
    dot();
    Kokkos::parallel_for(range(space, 1), coefficient);
    Kokkos::parallel_for(policy,
                         in_loop_order<F::rank, typename F::Layout, typename F::Space>(step));
  };
}

}  // namespace

Run bind_sums(const PeerSite& site, const PeerLoop& loop) {
  if (loop.kernel == "dot")
    return with_form<6>(site, loop, [&](const auto& space, auto form) {
      return dot_into<decltype(form), false>(space, loop);
    });
  if (loop.kernel == "dot_self")
    return with_form<3>(site, loop, [&](const auto& space, auto form) {
      return dot_into<decltype(form), true>(space, loop);
    });
  if (loop.kernel != "chain") return {};
  return with_form<3>(
      site, loop, [&](const auto& space, auto form) { return chain<decltype(form)>(space, loop); });
}

}  // namespace portbench::kernels::kokkos
