#include "portbench/gate/gate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "portbench/bench/text.hpp"
#include "portbench/gate/duel.hpp"
#include "portbench/measure/interrupt.hpp"
#include "portbench/measure/supervisor.hpp"
#include "portbench/plan/sizing.hpp"

namespace portbench::gate {
namespace {

using Fate = plan::PlannedCase::Fate;

std::string memory_obstacle(const plan::PlannedCase& planned, const machine::Machine& machine) {
  const auto obstacle = [](std::int64_t needed, std::int64_t total) {
    if (needed <= total / 2) return std::string();
    return fmt::format(
        "both builds need {} at once, and the memory has {}; choose a smaller --size",
        bench::format_bytes(needed), bench::format_bytes(total));
  };
  const std::string own =
      obstacle(planned.traffic.footprint_bytes, plan::memory_of(planned.spec, machine).total_bytes);
  return own.empty() ? obstacle(planned.traffic.host_footprint_bytes, machine.cpu.memory_bytes)
                     : own;
}

/// A case that this build skips takes part too, since the baseline may have it.
std::vector<Duel> duels_of(const plan::Plan& plan, const machine::Machine& machine,
                           const Terms& terms) {
  const std::size_t cases = plan.count(Fate::run);
  std::vector<Duel> duels;
  for (const plan::Group& group : plan.groups) {
    for (const plan::PlannedCase& planned : group.cases) {
      const bool looks_early = !terms.calibrates && group.sampling.processes == 1;
      Duel& duel = duels.emplace_back(
          planned, group.sampling, measure::prepare_request(planned.spec, plan.settings, machine),
          analysis::Rounds(terms.threshold, std::max<std::size_t>(cases, 1), looks_early));
      const std::string obstacle =
          planned.fate == Fate::fail ? planned.reason : memory_obstacle(planned, machine);
      if (!obstacle.empty() && planned.fate != Fate::skip)
        duel.close(analysis::Verdict::failed, obstacle);
    }
  }
  return duels;
}

/// Gives whether any case had a round.
bool play_round(std::vector<Duel>& duels, const Terms& terms, Sides& sides,
                const Listener& listener, std::mt19937_64& random) {
  auto closed = static_cast<std::size_t>(std::ranges::count(duels, false, &Duel::is_open));
  bool next_needs_fresh = true;
  bool any = false;
  for (Duel& duel : duels) {
    if (!duel.is_owed_rounds() && (!duel.is_open() || listener.clock() >= terms.budget_seconds))
      continue;
    listener.starting(duel.planned().spec, closed);
    const Links links = sides.links_for(duel.planned().spec);
    const bool is_exclusive = duel.planned().traffic.needs_own_process;
    for (measure::Link* link : links) {
      if (next_needs_fresh || is_exclusive) link->drop();
    }
    next_needs_fresh = is_exclusive;
    duel.play_round(links, random);
    closed += duel.is_open() ? 0 : 1;
    any = true;
  }
  return any;
}

}  // namespace

Outcome run_gate(const plan::Plan& plan, const machine::Machine& machine, const Terms& terms,
                 Sides& sides, const Listener& listener) {
  std::vector<Duel> duels = duels_of(plan, machine, terms);
  std::mt19937_64 random(terms.order_seed);
  Outcome outcome;
  try {
    while (play_round(duels, terms, sides, listener, random)) {
    }
  } catch (const measure::Interrupted& interrupted) {
    outcome.signal = interrupted.signal();
  }
  for (const Duel& duel : duels) {
    if (duel.is_moot()) continue;
    analysis::Finding& finding = outcome.findings.emplace_back(duel.finding(terms.threshold));
    if (terms.calibrates && finding.ratio) finding.detectable = duel.rounds().detectable();
  }
  return outcome;
}

}  // namespace portbench::gate
