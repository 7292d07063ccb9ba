#pragma once

#include "portbench/kernels/support/elementwise.hpp"

namespace portbench::kernels {

/// A kernel that turns each small block `a(i, j, ...)` into one number `out(i, j)`. `Op` gives the
/// blocks' extents, and the arithmetic three times: through a view, on a pointer, and for the
/// check. The inputs are small integers, so every result is exact.
template <class Op>
struct Blockwise {
  static constexpr bool integers = false;
  static constexpr int rank = 2 + static_cast<int>(Op::block.size());
  static constexpr Index block_size =
      Op::block.front() * (Op::block.size() > 1 ? Op::block.back() : 1);
  static constexpr ArrayKernel kernel{.name = Op::name,
                                      .family = "view",
                                      .summary = Op::summary,
                                      .inputs = 1,
                                      .outputs = 1,
                                      .passes = 1,
                                      .vendors = Vendors::none,
                                      .has_tuned = false,
                                      .static_ranks = {rank, rank}};

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = array_spec(kernel);
    spec.ranks = {rank};
    spec.fixed_extents.assign(Op::block.begin(), Op::block.end());
    spec.arrays = 1;
    spec.traffic = [](const bench::Case& wanted) {
      const Index blocks = wanted.elements() / block_size;
      const Index out_bytes = bench::checked_product(blocks, bench::element_bytes(wanted.type));
      return bench::Traffic{bench::checked_product(out_bytes, block_size + 1), blocks,
                            bench::checked_sum(array_footprint_bytes(wanted), out_bytes)};
    };
    add_obstacle(spec, [](const bench::Case& wanted) {
      return wanted.special_values ? "its inputs are small integers only" : "";
    });
    return spec;
  }

  template <class Output, class Input>
  struct Body {
    Output out;
    Input a;
    PORTBENCH_FUNCTION void operator()(Index i, Index j) const { out(i, j) = Op::indexed(a, i, j); }
  };

  /// Element (r, c) of block b is at `b * Next + r * Row + c`, all known when it is compiled. Left
  /// layout, marked by a `Next` of 1, has its elements as far apart as there are blocks.
  template <class T, Index Next, Index Row>
  struct RawBody {
    T* out;
    const T* a;
    Index blocks;
    PORTBENCH_FUNCTION void operator()(Index b) const {
      constexpr Index rows = block_size / Op::block.back();
      out[b] = Next == 1 ? Op::raw(a + b, blocks, rows * blocks) : Op::raw(a + b * Next, Row, 1);
    }
  };

  template <class Exec, class T>
  class On final : public ArrayWorkload {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : ArrayWorkload(target, wanted, seed), exec_(target.exec()) {
      a_.set_input(Pattern::odd_integers(7, a_.key()));
    }

    bench::Run bind(const std::string& impl) override {
      constexpr Index row = Op::block.back();
      constexpr Index pitch = row + Geometry::row_gap;
      if (impl == "raw" && wanted().layout == "left") return bind_raw<1, 0>();
      if (impl == "raw" && wanted().layout == "right") return bind_raw<block_size, row>();
      if (impl == "raw") return bind_raw<block_size / row * pitch, pitch>();
      return with_view_types<T, typename Exec::memory_space, kernel.forms()>(
          wanted(), impl, [&]<class Types>(Types) {
            using Output =
                Types::template OutputOf<T, Types::rank == dynamic_rank ? dynamic_rank : 2>;
            const Body<Output, typename Types::Input> body{out_.view<Output>(),
                                                           a_.view<typename Types::Input>()};
            return make_run([this, body, blocks = IndexSpace<2>(Shape<2>(body.out.shape()))] {
              parallel_for(exec_, blocks, body);
            });
          });
    }

    bench::Outcome check(const std::string& /*impl*/, const bench::Run& run) override {
      return check_exact(run, out_, reference_by_index([this](Index block) {
                           std::array<double, block_size> values{};
                           for (Index k = 0; k < block_size; ++k)
                             values[k] = a_.input()(block * block_size + k);
                           return Op::reference(values);
                         }));
    }

   private:
    template <Index Next, Index Row>
    bench::Run bind_raw() {
      const RawBody<T, Next, Row> body{out_.data<T>(), a_.data<T>(), out_.geometry().elements()};
      return [this, body] { raw_for(exec_, body.blocks, body); };
    }

    const Exec& exec_;
    Array& out_ = add_array("the results", Role::output,
                            {form().type,
                             {wanted().extents.at(0), wanted().extents.at(1)},
                             wanted().layout == "left" ? "left" : "right"});
    Array& a_ = add_array("a", Role::input);
  };
};

}  // namespace portbench::kernels
