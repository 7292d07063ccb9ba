#pragma once

#include "portbench/cluster/mpi.hpp"
#include "portbench/measure/supervisor.hpp"

namespace portbench::cluster {

/// This process as one rank of an MPI job. All ranks make each call that is not const.
class Rank {
 public:
  /// Starts MPI. Ranks that the launcher gave the same cores share them out. With `per_node`, each
  /// node's first rank keeps that node's results; otherwise rank 0 keeps all.
  explicit Rank(bool per_node);

  int number() const { return world_.rank(); }
  bool is_keeper() const { return keepers_.rank() == 0; }

  /// Gives `planner` this rank's place among the GPUs, and the machine with its share of the
  /// memory. In the plan, a GPU that others have and this rank lacks is an error.
  plan::Plan make_plan(
      const std::function<plan::Plan(const machine::Machine&, plan::Alignment)>& planner,
      results::Result& result);

  /// Whether it holds for every rank.
  bool all(bool holds) { return world_.least(holds ? 1 : 0) == 1; }

  /// Starts each case with the other ranks. The keeper's listener hears of all its ranks' cases.
  void run(const plan::Plan& plan, const bench::Catalog& catalog, const machine::Machine& machine,
           const measure::Listener& listener);

  /// Runs `work` at this rank's own pace, and returns when all ranks are done. The keeper's
  /// listener hears of their cases within a second.
  void relay(const std::function<void(const measure::Listener&)>& work,
             const measure::Listener& listener);

  /// The ranks whose cases a keeper hears of.
  std::size_t kept_ranks() const { return keepers_.size(); }

 private:
  void share_cores();
  void add_warnings(results::CaseResult& finished) const;
  /// Passes each rank's finished cases to its keeper's listener.
  void deliver(std::vector<results::CaseResult> finished, const measure::Listener& listener);

  Communicator world_ = Communicator::start();
  Communicator node_ = world_.node();
  Communicator keepers_;
  bool is_bound_to_one_core_ = false;
  bool shares_cores_ = false;
  bool shares_gpu_ = false;
};

}  // namespace portbench::cluster
