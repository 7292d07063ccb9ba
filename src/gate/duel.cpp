#include "portbench/gate/duel.hpp"

#include <fmt/format.h>

#include <cmath>

#include "portbench/analysis/statistics.hpp"
#include "portbench/measure/batching.hpp"

namespace portbench::gate {
namespace {

using analysis::Verdict;
using measure::Request;
using Op = Request::Op;

/// Processes differ far more than the samples of one, so rounds are short and many.
constexpr int usual_pairs = 6;
/// A run this long has no use for a warm-up.
constexpr double self_warming_seconds = 0.1;

/// A side has met something that ends the round.
struct Trouble {
  Side side;
  std::string what;
  enum class Kind { error, lacks, wrong } kind = Kind::error;
};

}  // namespace

class Duel::Round {
 public:
  Round(Duel& duel, const Links& links) : duel_(duel), links_(links) {}

  void play(std::mt19937_64& random) {
    // Whoever goes first may get the better memory.
    const Side first = random() % 2 == 0 || !duel_.sample_ ? candidate : baseline;
    std::array<Request, 2> samples;
    for (const Side side : {first, other(first)}) samples[side] = start(side);
    if (!duel_.sample_) duel_.sample_ = std::ranges::min(samples, {}, &Request::runs);

    std::vector<double> log_ratios;
    for (int pair = 0; pair < duel_.sampling_.samples.value_or(usual_pairs); ++pair) {
      const Side leader = random() % 2 == 0 ? baseline : candidate;
      for (const Side side : {leader, other(leader)})
        duel_.seconds_[side].push_back(sample(side, *duel_.sample_));
      log_ratios.push_back(
          std::log(duel_.seconds_[candidate].back() / duel_.seconds_[baseline].back()));
    }
    if (duel_.rounds_.count() == 0) {
      check(candidate);
      check(baseline);
    }
    for (const Side side : {baseline, candidate}) call(side, {.op = Op::release});
    duel_.rounds_.add(analysis::median(log_ratios));
  }

  /// The candidate goes first in a case's first round, so it has got as far as the baseline.
  void settle(const Trouble& trouble) {
    for (measure::Link* link : links_) link->drop();
    const bool lacks = trouble.kind == Trouble::Kind::lacks;
    if (trouble.side == candidate && lacks) return settle_lack(trouble.what);
    if (trouble.side == candidate)
      return duel_.close(Verdict::failed, trouble.what, trouble.kind == Trouble::Kind::wrong);
    if (trouble.kind == Trouble::Kind::error)
      return duel_.close(Verdict::failed, "the baseline: " + trouble.what);
    if (!lacks) return duel_.close(Verdict::inconclusive, "the baseline is wrong: " + trouble.what);
    try {
      start(candidate);
      check(candidate);
      duel_.close(Verdict::added, "the baseline: " + trouble.what);
    } catch (const Trouble& own) {
      duel_.close(Verdict::failed, own.what, own.kind == Trouble::Kind::wrong);
    }
    links_[candidate]->drop();
  }

 private:
  static Side other(Side side) { return side == baseline ? candidate : baseline; }

  void settle_lack(const std::string& what) {
    try {
      start(baseline);
      duel_.close(Verdict::missing, what);
    } catch (const Trouble&) {
      duel_.moot_ = duel_.planned_.optional || duel_.planned_.fate == plan::PlannedCase::Fate::skip;
      duel_.close(Verdict::failed, what);
    }
    links_[baseline]->drop();
  }

  /// An idle worker's threads spin, so it is held whenever it is not asked.
  measure::Answer call(Side side, const Request& request) {
    try {
      measure::Answer answer =
          links_[side]->call(request, duel_.sampling_.timeout_seconds - spent_[side]);
      links_[side]->hold();
      spent_[side] += answer.wall_seconds;
      const measure::Reply& reply = answer.reply;
      if (reply.error.empty()) return answer;
      throw Trouble{side, reply.error,
                    reply.unavailable ? Trouble::Kind::lacks : Trouble::Kind::error};
    } catch (const measure::TimedOut&) {
      throw Trouble{side, measure::timeout_advice(duel_.sampling_.timeout_seconds)};
    } catch (const measure::WorkerLost& lost) {
      throw Trouble{side, lost.what()};
    }
  }

  double sample(Side side, const Request& request) {
    const std::optional<double> seconds = call(side, request).reply.seconds;
    if (!(seconds >= 0)) throw Trouble{side, "the worker gave no time"};
    return std::max(*seconds, 1e-12);
  }

  /// Prepares and runs, so that this side's memory is taken before the other's is counted. Gives
  /// the sample that suits it.
  Request start(Side side) {
    Request prepare = duel_.prepare_;
    if (side == baseline) prepare.fault = {};
    call(side, prepare);
    Request request{.op = Op::sample, .impl = prepare.spec.impl};
    sample(side, request);
    if (duel_.sample_) return request;
    request.warmups = 1;
    measure::fit_batch(request, prepare.evict_bytes > 0, [&] {
      const double before = spent_[side];
      const double seconds = sample(side, request);
      if (seconds >= self_warming_seconds) request.warmups = 0;
      return measure::Timed{seconds, spent_[side] - before};
    });
    return request;
  }

  void check(Side side) {
    const auto outcome =
        call(side, {.op = Op::check, .impl = duel_.prepare_.spec.impl}).reply.outcome;
    if (!outcome) throw Trouble{side, "the worker gave no verdict"};
    if (outcome->mismatch)
      throw Trouble{side, results::describe(*outcome->mismatch), Trouble::Kind::wrong};
    if (side == candidate) duel_.unchecked_ = outcome->unchecked;
  }

  Duel& duel_;
  Links links_;
  std::array<double, 2> spent_{};
};

Duel::Duel(const plan::PlannedCase& planned, plan::Sampling sampling, Request prepare,
           analysis::Rounds rounds)
    : planned_(planned),
      sampling_(sampling),
      prepare_(std::move(prepare)),
      rounds_(std::move(rounds)) {}

bool Duel::is_open() const {
  const bool has_had_all = sampling_.processes > 1 && rounds_.count() >= sampling_.processes;
  return !ending_ && !rounds_.decided() && !has_had_all;
}

bool Duel::is_owed_rounds() const {
  return is_open() && (sampling_.processes > 1 || rounds_.count() < analysis::Rounds::first_look);
}

void Duel::play_round(const Links& links, std::mt19937_64& random) {
  Round round(*this, links);
  try {
    round.play(random);
  } catch (const Trouble& trouble) {
    round.settle(trouble);
  }
}

void Duel::close(Verdict verdict, std::string reason, bool wrong) {
  ending_ = {.id = planned_.spec.id,
             .device = planned_.spec.device,
             .verdict = verdict,
             .wrong = wrong,
             .reason = std::move(reason)};
}

analysis::Finding Duel::finding(double threshold) const {
  if (ending_) return *ending_;
  analysis::Finding finding{.id = planned_.spec.id,
                            .device = planned_.spec.device,
                            .ratio = rounds_.ratio(),
                            .processes = rounds_.count()};
  if (!unchecked_.empty()) finding.reason = "unchecked: " + unchecked_;
  if (!finding.ratio) return finding;
  finding.verdict = analysis::judge(*finding.ratio, threshold);
  finding.base_seconds = analysis::median(seconds_[baseline]);
  finding.new_seconds = analysis::median(seconds_[candidate]);
  return finding;
}

}  // namespace portbench::gate
