#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "portbench/kernels/allocator/request_sizes.hpp"

// Another portability library, under our inputs, checks and timer. It is compiled apart, with its
// own flags, so this header is C++17 and speaks only of plain memory.
namespace portbench::kernels {

inline constexpr const char* peer_impl = "kokkos";

struct PeerSite {
  std::string backend;
  int device = 0;
  void* stream = nullptr;  ///< that the timer watches
};

struct PeerArray {
  void* data = nullptr;
  std::string layout;
  int rank = 0;
  std::array<Index, max_rank> extents{};
  std::array<Index, max_rank> strides{};
};

/// A case on arrays.
struct PeerLoop {
  std::string kernel;
  std::string type;
  std::vector<PeerArray> arrays;  ///< in the order in which the kernel adds them
  double alpha = 0;               ///< the kernel's constants
  double beta = 0;
  bool has_trait = false;  ///< `random_access` for gather, `atomic` for scatter
  bool to_host = false;
  bool waits = false;
  const bool* is_checking = nullptr;
};

/// Each call is a whole run, so that no call through this interface is timed for each element.
class PeerVector {
 public:
  virtual ~PeerVector() = default;

  /// Starts again from no memory.
  virtual void renew(Index capacity, double growth_factor) = 0;
  virtual void push_each(const void* values, Index count) = 0;
  /// `step` values at each position: the next ones, or copies of the first of those.
  virtual void insert_each(const std::vector<Index>& positions, const void* values, Index count,
                           Index step, bool copies) = 0;
  virtual void assign(Index count, double value, bool on_device) = 0;
  /// Replaces each by its position.
  virtual void find_each(std::vector<double>& queries) const = 0;

  /// After a sync, if the device has changed them.
  virtual const void* host_data() = 0;
  virtual Index size() const = 0;
};

/// Two buffers of one size, which it syncs whole.
class PeerDualView {
 public:
  virtual ~PeerDualView() = default;

  virtual void* data(bool on_device) = 0;
  virtual void mark_changed(bool on_device) = 0;
  virtual void sync(bool to_device) = 0;
};

/// The loops of allocator/slot_loops.hpp and allocator/churn.hpp, on the peer's pool.
class PeerPool {
 public:
  virtual ~PeerPool() = default;

  virtual void allocate(void** slots, Index count, RequestSizes sizes, Index* failures) = 0;
  virtual void free(void** slots, Index count, Index kept_every) = 0;
  virtual void churn(double* sums, Index count, Index cycles, RequestSizes sizes,
                     Index* failures) = 0;
  virtual Holdings fill(void** slots, Index threads, Index slots_each, RequestSizes sizes,
                        int* full) = 0;
  virtual Index live_blocks() = 0;
  virtual std::size_t capacity_bytes() const = 0;
};

class Peer {
 public:
  virtual ~Peer() = default;

  virtual std::string version() const = 0;
  virtual std::vector<std::string> backends() const = 0;
  virtual bool has_vector() const = 0;

  virtual std::function<void()> bind(const PeerSite& site, const PeerLoop& loop) const = 0;
  virtual std::unique_ptr<PeerVector> open_vector(const PeerSite& site,
                                                  const std::string& type) const = 0;
  virtual std::unique_ptr<PeerDualView> open_dual_view(const PeerSite& site,
                                                       const std::string& type,
                                                       Index count) const = 0;
  virtual std::unique_ptr<PeerPool> open_pool(const PeerSite& site, std::size_t bytes,
                                              std::size_t largest_block) const = 0;
};

/// Defined only in a build with Kokkos.
const Peer& kokkos_peer();

}  // namespace portbench::kernels
