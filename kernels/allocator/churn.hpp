#pragma once

#include "portbench/kernels/allocator/allocator_workload.hpp"
#include "portbench/kernels/checks/reference.hpp"

namespace portbench::kernels {

/// parallel for (i) 8 times { p = allocate(bytes(i));  write and reread its first and last word;
///                            deallocate(p); }
struct Churn {
  static constexpr bool integers = false;
  static constexpr Index cycles = 8;

  static Room room(const bench::Case& wanted) {
    const RequestSizes sizes = request_sizes(wanted);
    Room room = room_for(wanted.elements(), sizes.mean());
    room.bump_bytes = Bump::bytes_for(wanted.elements(), cycles, sizes.largest());
    room.other_bytes = bench::checked_product(wanted.elements(), sizeof(double));
    return room;
  }

  static bench::KernelSpec spec() {
    return allocator_spec({.name = "churn",
                           .summary = "each thread allocates, writes and frees, 8 times",
                           .has_raw = true,
                           .items_a_thread = cycles,
                           .room = room});
  }

  /// A thread adds up what it reads back from blocks that lie right.
  template <class Allocator>
  struct Body {
    Allocator allocator;
    RequestSizes sizes;
    Bounds bounds;
    Index* failures;
    double* sums;

    PORTBENCH_FUNCTION void operator()(Index i) const {
      const std::size_t bytes = sizes(i);
      Index sum = 0;
      for (Index cycle = 0; cycle < cycles; ++cycle) {
        void* const block = request(allocator, i, bytes);
        const auto address = reinterpret_cast<std::uintptr_t>(block);
        if (block == nullptr) {
          detail::native::atomic_add<Index>(failures, 1);
        } else if (address % block_alignment_bytes == 0 && bounds.hold(address, bytes)) {
          sum += write_and_reread(block, bytes, i, i * cycles + cycle);
          allocator.deallocate(block);
        }
      }
      sums[i] = static_cast<double>(sum);
    }
  };

  template <class Exec, std::same_as<double>>
  class On final : public AllocatorWorkload<Exec> {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : AllocatorWorkload<Exec>(target, wanted, seed, room(wanted)),
          sizes_(request_sizes(wanted, mix(seed))) {}

    bench::Run bind(const std::string& impl) override {
      if (impl == peer_impl) {
        return [this, &pool = this->peer_pool(), failures = this->failures(impl)] {
          pool.churn(sums_.template data<double>(), this->threads_, cycles, sizes_, failures);
        };
      }
      const auto bind = [&, this]<class Allocator>(const Allocator& allocator) {
        const Body<Allocator> body{allocator, sizes_, this->bounds(impl), this->failures(impl),
                                   sums_.template data<double>()};
        return make_run([this, body] { parallel_for(this->exec_, this->threads_, body); });
      };
      return impl == "raw" ? bind(this->bump(cycles, sizes_.largest()))
                           : this->with_allocator(impl, bind);
    }

    bench::Run prelude(const std::string& impl) override {
      return impl == "raw" ? bench::Run([this] { this->rewind_bump(); }) : bench::Run();
    }

    bench::Outcome check(const std::string& impl, const bench::Run& run) override {
      this->rewind_bump();
      const bench::Outcome sums =
          this->check_exact(run, sums_, reference_by_index([](Index i) {
                              constexpr Index steps = cycles * (cycles - 1) / 2;
                              return static_cast<double>(cycles * (i * cycles + i + 1) + steps);
                            }));
      const bench::Outcome books = this->verify_books(impl);
      return books.passed() ? sums : books;
    }

   private:
    RequestSizes sizes_;
    Array& sums_ = this->add_array("the sum of the words read back", ArrayWorkload::Role::output);
  };
};

}  // namespace portbench::kernels
