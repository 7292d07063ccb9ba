#include "portbench/gate/gate.hpp"

#include <cmath>
#include <map>
#include <random>

#include "portbench/gate/removals.hpp"
#include "portbench/gate/workers.hpp"
#include "support/fixtures.hpp"

// All times here are simulated, from fixed seeds.
namespace portbench::test {
namespace {

using compare::Finding;
using compare::Verdict;
using measure::Request;
using Op = Request::Op;

/// What both workers share: a clock, and a machine whose speed drifts.
struct World {
  std::mt19937_64 random{1};
  double now = 0;
  double drift = 0;
  double process_noise = 0.03;
  int running = 0;

  double normal(double deviation) { return std::normal_distribution(0.0, 1.0)(random) * deviation; }
};

class SimulatedWorker final : public measure::Link {
 public:
  explicit SimulatedWorker(World& world) : world_(world) {}

  measure::Answer call(const Request& request, double /*timeout_seconds*/) override {
    EXPECT_EQ(world_.running, is_running_ ? 1 : 0) << "the other worker is not held";
    world_.running += std::exchange(is_running_, true) ? 0 : 1;
    processes += std::exchange(is_alive_, true) ? 0 : 1;
    measure::Answer answer;
    if (request.op == Op::prepare) {
      faults.push_back(request.fault.text());
      // One process in twenty is far off.
      level_ = world_.normal(world_.process_noise * (world_.random() % 20 == 0 ? 5 : 1));
      answer.wall_seconds = 0.01;
      runs_ = 0;
    } else if (request.op == Op::sample) {
      world_.drift = 0.99 * world_.drift + world_.normal(0.02);
      // An interruption triples a sample of up to ten runs, and is no longer in a longer one.
      const double share = std::min(1.0, 10 / static_cast<double>(request.runs));
      const double hiccup = world_.random() % 25 == 0 ? 1 + 2 * share : 1;
      answer.reply.seconds =
          factor * 1e-3 * hiccup * std::exp(level_ + world_.drift + world_.normal(0.04));
      const std::int64_t before = runs_ + request.warmups;
      runs_ = before + request.runs;
      if (burst_period > 0) {  // each such run costs as much as all the others of its period
        const std::int64_t bursts = runs_ / burst_period - before / burst_period;
        *answer.reply.seconds *=
            1 + static_cast<double>(bursts * burst_period) / static_cast<double>(request.runs);
      }
      answer.wall_seconds =
          *answer.reply.seconds * static_cast<double>(request.runs + request.warmups);
    } else if (request.op == Op::check) {
      answer.reply.outcome.emplace();
    }
    world_.now += answer.wall_seconds;
    if (meddle) meddle(request, answer.reply);
    return answer;
  }

  void hold() override { world_.running -= std::exchange(is_running_, false) ? 1 : 0; }
  void drop() override {
    hold();
    is_alive_ = false;
  }

  double factor = 1;
  std::int64_t burst_period = 0;
  std::function<void(const Request&, measure::Reply&)> meddle;
  int processes = 0;
  std::vector<std::string> faults;

 private:
  World& world_;
  bool is_running_ = false;
  bool is_alive_ = false;
  double level_ = 0;
  std::int64_t runs_ = 0;
};

class Gate : public testing::Test {
 protected:
  std::vector<Finding> run(const plan::Plan& plan) {
    world.now = 0;
    terms.order_seed = world.random();
    const gate::Contests contests = gate::worker_contests(
        plan, example_machine(),
        [&](const bench::Case&) { return gate::Links{&baseline, &candidate}; });
    for (const auto& contest : contests) contest->entry.threshold = threshold;
    return gate::run_gate(contests, terms,
                          {[](const std::string&, std::size_t) {}, [&] { return world.now; }})
        .findings;
  }

  Finding run_one(const std::string& more = "") {
    return run(plan_for("backend=serial kernel=dot size=100 " + more)).at(0);
  }

  /// Of 200 gates of four cases, how often each case was called slower, and any.
  std::pair<int, int> alarms() {
    const plan::Plan plan = plan_for("backend=serial kernel=axpby size=1,2,3,4");
    std::pair<int, int> counts;
    for (int trial = 0; trial < 200; ++trial) {
      const auto slower = std::ranges::count(run(plan), Verdict::slower, &Finding::verdict);
      counts = {counts.first + slower, counts.second + (slower > 0 ? 1 : 0)};
    }
    return counts;
  }

  static auto answering(Op op, const measure::Reply& answer) {
    return [=](const Request& request, measure::Reply& reply) {
      if (request.op == op) reply = answer;
    };
  }

  double threshold = base::default_threshold;
  const measure::Reply lacks{.error = "no such kernel", .unavailable = true};
  const measure::Reply wrong{.outcome = {{.mismatch = {{"y", 3, 1, 2}}}}};
  World world;
  SimulatedWorker baseline{world};
  SimulatedWorker candidate{world};
  gate::Terms terms{.budget_seconds = 12};
};

TEST_F(Gate, RarelyCallsUnchangedCodeSlower) {
  EXPECT_LE(alarms().second, 2);
  world.process_noise = 0.2;
  EXPECT_LE(alarms().second, 2);
}

TEST_F(Gate, CatchesATenPercentSlowdownInEachCase) {
  candidate.factor = 1.1;
  EXPECT_GE(alarms().first, 4 * 190);
}

TEST_F(Gate, ASlowCaseDoesNotTakeTheBudgetOfTheOthers) {
  world.process_noise = 0.3;
  terms.budget_seconds = 20;
  int slow_rounds = 0;  // before any overtime
  candidate.meddle = [&](const Request& request, measure::Reply&) {
    if (request.op != Op::prepare || request.spec.elements() != 1) return;
    slow_rounds += world.now < 20 ? 1 : 0;
    world.now += 1;
  };
  const std::vector<Finding> findings = run(plan_for("backend=serial kernel=axpby size=1,2"));
  EXPECT_LE(slow_rounds, 14);
  EXPECT_GT(findings.at(1).processes, 50);
  EXPECT_GE(world.now, 20);
}

TEST_F(Gate, CatchesADoubledMeanThatFallsOnFewRuns) {
  for (const int period : {10, 50}) {
    candidate.burst_period = period;
    EXPECT_GE(alarms().first, 4 * 190) << period;
    EXPECT_NEAR(run_one().ratio->value, 2, 0.6) << period;
  }
  baseline.burst_period = 50;
  EXPECT_LE(alarms().second, 2);
  candidate.burst_period = 0;
  candidate.factor = 1.3;
  // Spreading a cost over all runs is no slowdown. A gate may stop as soon as it has shown that.
  std::map<Verdict, int> counts;
  for (int trial = 0; trial < 100; ++trial) ++counts[run_one().verdict];
  EXPECT_EQ(counts[Verdict::faster] + counts[Verdict::same], 100);
  EXPECT_GE(counts[Verdict::faster], 75);
}

TEST_F(Gate, StopsEarlyWhenTheAnswerIsClearAndAtTheBudgetWhenItIsNot) {
  candidate.factor = 0.2;
  const Finding clear = run_one();
  EXPECT_EQ(clear.verdict, Verdict::faster);
  EXPECT_NEAR(clear.ratio->value, 0.2, 0.02);
  EXPECT_EQ(clear.processes, 5);
  EXPECT_EQ(candidate.processes, 5);

  candidate.factor = 1;
  world.process_noise = 0.5;
  EXPECT_EQ(run_one().verdict, Verdict::inconclusive);
  EXPECT_NEAR(world.now, 12.5, 0.5);
  EXPECT_EQ(run_one("processes=7").processes, 7);
}

TEST_F(Gate, CalibrationTellsASlowdownThatAGateThenCatches) {
  terms = {.budget_seconds = 3, .calibrates = true};
  const double detectable = run_one().detectable.value();
  EXPECT_GT(detectable, 0.02);
  EXPECT_LT(detectable, 0.08);
  terms = {.budget_seconds = 3};
  threshold = detectable / 2;
  candidate.factor = 1 + detectable;
  int caught = 0;
  for (int trial = 0; trial < 100; ++trial) caught += run_one().verdict == Verdict::slower ? 1 : 0;
  EXPECT_GE(caught, 85);
}

TEST_F(Gate, TwoRoundsAreEnoughForATenfoldSlowdown) {
  candidate.factor = 10;
  for (const Finding& finding :
       run(plan_for("backend=serial kernel=axpby size=1:4096:x2 processes=2")))
    EXPECT_EQ(finding.verdict, Verdict::slower);
}

TEST_F(Gate, ACaseThatThisBuildSkipsIsMissingIfTheBaselineHasIt) {
  candidate.meddle = answering(Op::prepare, lacks);
  EXPECT_EQ(run_one("traits=atomic").verdict, Verdict::missing);
  baseline.meddle = candidate.meddle;
  EXPECT_THAT(run(plan_for("backend=serial kernel=dot size=100 traits=atomic")),
              testing::IsEmpty());
}

TEST_F(Gate, OnlyTheCandidateGetsTheFault) {
  run_one("inject_fault=slow=2");
  EXPECT_THAT(candidate.faults, testing::Each("slow=2"));
  EXPECT_THAT(baseline.faults, testing::Each(""));
}

TEST_F(Gate, TellsWhichSideLacksACase) {
  baseline.meddle = answering(Op::prepare, lacks);
  EXPECT_EQ(run_one().verdict, Verdict::added);
  candidate.meddle = answering(Op::check, wrong);
  EXPECT_TRUE(run_one().wrong) << "a new case is checked too";
  candidate.meddle = baseline.meddle;
  EXPECT_EQ(run_one().verdict, Verdict::failed);
  EXPECT_THAT(run(plan_for("backend=serial kernel=dot size=100 impl=all")), testing::IsEmpty());
  baseline.meddle = {};
  EXPECT_EQ(run_one().verdict, Verdict::missing);
}

TEST_F(Gate, AFailureHasNoRatio) {
  candidate.meddle = answering(Op::check, wrong);
  const Finding finding = run_one();
  EXPECT_TRUE(finding.verdict == Verdict::failed && finding.wrong && !finding.ratio);
  EXPECT_EQ(finding.reason, "y at index 3 is 2, expected 1");

  std::swap(baseline.meddle, candidate.meddle);
  EXPECT_EQ(run_one().verdict, Verdict::inconclusive) << "mending a wrong answer may cost time";
  baseline.meddle = [](const Request&, measure::Reply&) {
    throw measure::WorkerLost("it crashed");
  };
  EXPECT_EQ(run_one().reason, "the baseline: it crashed");
  EXPECT_EQ(run_one().verdict, Verdict::failed);
}

TEST_F(Gate, ACaseThatDoesNotFitTwiceIsAnError) {
  const Finding finding = run(plan_for("backend=serial kernel=dot size=51%")).at(0);
  EXPECT_EQ(finding.verdict, Verdict::failed);
  EXPECT_THAT(finding.reason, HasSubstr("both builds need"));
  EXPECT_EQ(candidate.processes, 0);
}

TEST(Removals, AreWhatAFamilyOrAllWouldSelectOfTheBaseline) {
  const measure::Reply old = measure::parse_reply(measure::to_line(measure::Reply{
      .families = {{"dot", "blas"}, {"norm", "blas"}},
      .impls = {{"dot", {{"serial", {"tuned", "kahan"}}, {"cuda", {"tuned", "warp"}}}}}}));
  const auto missing = [&](const std::string& text, const measure::Reply& candidate = {}) {
    const plan::Request request = request_for("", flags("backend=serial " + text));
    std::vector<std::string> ids;
    for (const Finding& finding :
         gate::removals(request, plan::make_plan(request, catalog(), example_machine()), catalog(),
                        old, candidate)) {
      EXPECT_EQ(finding.verdict, Verdict::missing);
      ids.push_back(finding.id);
    }
    return ids;
  };
  EXPECT_THAT(missing("kernel=dot"), testing::IsEmpty());
  EXPECT_THAT(missing("kernel=blas"), ElementsAre("norm"));
  EXPECT_THAT(missing("kernel=dot impl=all"), ElementsAre("dot/serial/kahan"));
  EXPECT_THAT(missing("kernel=blas impl=all", {.kernels = {"norm"}, .impls = old.impls}),
              testing::IsEmpty());
}

TEST_F(Gate, AMuchSlowerCaseIsNoPassHoweverNoisyTheMachine) {
  world.process_noise = 0.4;
  terms.budget_seconds = 10;
  candidate.factor = 1.8;
  for (int trial = 0; trial < 100; ++trial) {
    const Finding found = run_one();
    EXPECT_LT(compare::state_of(found), judge::State::doubtful)
        << found.ratio->value << " up to " << found.ratio->high << " after " << found.processes;
  }
}

}  // namespace
}  // namespace portbench::test
