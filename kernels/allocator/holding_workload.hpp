#pragma once

#include "portbench/kernels/allocator/allocator_workload.hpp"
#include "portbench/kernels/allocator/slot_loops.hpp"

namespace portbench::kernels {

/// A workload whose blocks outlive the kernel that got them.
template <class Exec>
class HoldingWorkload : public AllocatorWorkload<Exec> {
 public:
  HoldingWorkload(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed, Room room)
      : AllocatorWorkload<Exec>(target, wanted, seed, room),
        sizes_(request_sizes(wanted, mix(seed))),
        slots_(target, room.other_bytes / Index{sizeof(void*)}, seed) {}

  /// Malloc's blocks would stay for the life of the process.
  ~HoldingWorkload() override {
    try {
      release();
      this->exec_.fence();
    } catch (const BackendError&) {  // NOLINT(bugprone-empty-catch): the run has reported it
    }
  }

  void reset() override { release(); }

  bench::Run spoil(const bench::Run& run, bench::Fault::Kind fault) override {
    return [this, run, fault] {
      run();
      slots_.spoil(fault);
    };
  }

 protected:
  /// One request for each thread, into the slots.
  bench::Run allocation(const std::string& impl, Index threads, bool overlapping = false) {
    if (impl == peer_impl) {
      return [this, threads, &pool = this->peer_pool(), failures = this->failures(impl)] {
        holder_ = peer_impl;
        pool.allocate(slots_.data(), threads, sizes_, failures);
      };
    }
    const auto bind = [&, this]<class Allocator>(const Allocator& allocator) {
      const AllocateInto<Allocator> body{allocator, slots_.data(), sizes_, this->failures(impl)};
      return make_run([this, impl, threads, body] {
        holder_ = impl;
        parallel_for(this->exec_, threads, body);
      });
    };
    if (impl != "raw") return this->with_allocator(impl, bind);
    Bump bump = this->bump(1, sizes_.largest());
    bump.overlaps = overlapping;
    return bind(bump);
  }

  void free_held(Index kept_every = 0) {
    if (holder_ == "raw") return;
    if (holder_ == peer_impl)
      return this->peer_pool().free(slots_.data(), slots_.count(), kept_every);
    this->with_allocator(holder_, [&]<class Allocator>(const Allocator& allocator) {
      parallel_for(this->exec_, slots_.count(),
                   FreeFrom<Allocator>{allocator, slots_.data(), kept_every});
    });
  }

  void release() {
    slots_.mend();
    if (holder_ == "raw") {
      slots_.clear();
      this->rewind_bump();
    } else if (!holder_.empty()) {
      free_held();
    }
    holder_.clear();
  }

  /// Checks where the blocks lie, and that they keep their contents while half of them are freed.
  bench::Outcome audit(const std::vector<std::uintptr_t>& addresses, const RequestSizes& sizes) {
    if (holder_.empty()) return {};
    bench::Outcome outcome = verify_addresses(addresses, sizes, this->bounds(holder_));
    outcome.require(slots_.verify_guards());
    if (!outcome.passed()) return outcome;
    const auto damaged = [&](bool write) {
      const Stamp stamp{slots_.data(), sizes, write};
      return verify_count("damaged blocks", 0,
                          parallel_reduce(this->exec_, slots_.count(), stamp, Sum<Index>{}));
    };
    damaged(true);
    outcome.require(damaged(false));
    free_held(2);
    outcome.require(damaged(false));
    return outcome;
  }

  RequestSizes sizes_;
  Slots slots_;
  std::string holder_;  ///< the implementation whose blocks the slots hold
};

/// For a kernel in which each thread holds one block.
inline Room room_for_one_each(const bench::Case& wanted) {
  const RequestSizes sizes = request_sizes(wanted);
  Room room = room_for(wanted.elements(), sizes.mean());
  room.bump_bytes = Bump::bytes_for(wanted.elements(), 1, sizes.largest());
  room.other_bytes = bench::checked_product(wanted.elements(), sizeof(void*));
  return room;
}

}  // namespace portbench::kernels
