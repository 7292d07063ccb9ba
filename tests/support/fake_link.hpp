#pragma once

#include <random>

#include "portbench/measure/group.hpp"
#include "support/fixtures.hpp"

namespace portbench::test {

using measure::Request;
using Op = Request::Op;

/// A worker whose times are simulated.
class FakeLink final : public measure::Link {
 public:
  measure::Answer call(const Request& request, double timeout_seconds) override {
    requests.push_back(request);
    measure::Answer answer;
    if (request.op == Op::check) answer.reply.outcome.emplace();
    if (request.op == Op::sample) {
      answer.reply.seconds =
          run_seconds * (1 + noise * std::uniform_real_distribution(-1.0, 1.0)(random_));
      answer.wall_seconds =
          *answer.reply.seconds * static_cast<double>(request.runs + request.warmups);
    }
    if (answer.wall_seconds > timeout_seconds) throw measure::TimedOut();
    if (meddle) meddle(request, answer.reply);
    return answer;
  }
  void hold() override { ++holds; }
  void drop() override { ++drops; }

  std::vector<results::CaseResult> measure(const std::string& text,
                                           const measure::Lockstep& lockstep = measure::Lockstep(),
                                           measure::Watch* watch = nullptr) {
    const plan::Group group = plan_for("backend=serial kernel=dot " + text).groups.at(0);
    const measure::Station station{&group, {.op = Op::prepare}, this, watch};
    return measure::measure_in_turn({&station, 1}, lockstep);
  }

  double run_seconds = 5e-3;
  double noise = 0;
  std::function<void(const Request&, measure::Reply&)> meddle;
  std::vector<Request> requests;
  int holds = 0;
  int drops = 0;

 private:
  std::mt19937_64 random_{1};
};

}  // namespace portbench::test
