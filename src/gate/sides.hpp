#pragma once

#include <array>
#include <memory>
#include <optional>

#include "portbench/measure/worker_process.hpp"
#include "portbench/plan/plan.hpp"

namespace portbench::gate {

enum Side : std::size_t { baseline, candidate };

using Links = std::array<measure::Link*, 2>;

/// The two workers of a gate. Tests put simulated ones behind it.
class Sides {
 public:
  Sides() = default;
  Sides(const Sides&) = delete;
  Sides& operator=(const Sides&) = delete;
  virtual ~Sides() = default;

  /// Workers with this case's threads and binding. They last until the next call.
  virtual Links links_for(const bench::Case& wanted) = 0;
};

struct Contestant {
  std::string executable;
  measure::Environment changes;  ///< to the user's environment
};

class ProcessSides final : public Sides {
 public:
  ProcessSides(std::array<Contestant, 2> contestants, const bench::Catalog& catalog,
               machine::Cpu cpu, std::function<void()> while_waiting);

  Links links_for(const bench::Case& wanted) override;

 private:
  std::array<Contestant, 2> contestants_;
  const bench::Catalog& catalog_;
  machine::Cpu cpu_;
  std::function<void()> while_waiting_;
  std::array<std::optional<measure::WorkerProcess>, 2> workers_;
};

/// Asks an executable what it is. Throws UsageError if it is no portbench that this one can drive.
measure::Reply introduce(const Contestant& contestant, const std::string& role);

}  // namespace portbench::gate
