#include <fmt/format.h>

#include <algorithm>

#include "portbench/base/text.hpp"
#include "portbench/gate/harness.hpp"
#include "portbench/gate/metric.hpp"
#include "portbench/gate/subprocess.hpp"

namespace portbench::gate {
namespace {

/// A whole program has one case, and takes longer to start than a benchmark's iteration.
constexpr double command_budget_seconds = 30;

/// Names the first line in which two outputs differ.
std::string first_difference(const std::string& before, const std::string& now) {
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(before, now).in1 - before.begin());
  const std::size_t line = at == 0 ? 0 : before.rfind('\n', at - 1) + 1;
  const std::size_t start = at - line > 60 ? at - 60 : line;
  const auto quoted = [&](const std::string& text) {
    if (start >= text.size()) return std::string("nothing");
    return "'" + text.substr(start, std::min<std::size_t>(text.find('\n', start) - start, 120)) +
           "'";
  };
  return fmt::format("line {} is {}, and was {}",
                     std::count(before.data(), before.data() + at, '\n') + 1, quoted(now),
                     quoted(before));
}

class CommandContest final : public Contest {
 public:
  CommandContest(Entry its_entry, std::array<Invocation, 2> invocations,
                 std::optional<Metric> metric, bool same_output, Waiting waiting)
      : Contest(std::move(its_entry)),
        invocations_(std::move(invocations)),
        metric_(std::move(metric)),
        same_output_(same_output),
        waiting_(std::move(waiting)) {}

  /// A side's first run fills the file cache, and does not count.
  void start(Side side) override {
    if (!outputs_[side]) sample(side, std::nullopt);
  }

  Sample sample(Side side, std::optional<std::int64_t> /*runs*/) override {
    const Completion done = run_to_end(invocations_[side], waiting_);
    if (!done.failure.empty()) throw Trouble{side, done.explain("it " + done.failure)};
    double cost = done.seconds;
    std::string output = done.output;
    if (metric_) {
      Metric::Reading reading = metric_->read(output);
      if (!reading.figure)
        throw Trouble{side, done.explain("nothing in its standard output matches --metric")};
      const std::optional<double> figure = base::to_number(base::trim(*reading.figure));
      if (!(figure > 0))
        throw Trouble{side, done.explain("--metric found '" + *reading.figure +
                                         "', which is no number above 0")};
      cost = entry.cost == Cost::figure ? *figure : 1 / *figure;
      output = std::move(reading.rest);
    }
    compare_output(side, same_output_ ? std::move(output) : "");
    return {cost, 1, done.seconds};
  }

 private:
  void compare_output(Side side, std::string output) {
    outputs_[side] = std::move(output);
    if (!outputs_[other(side)] || outputs_[baseline] == outputs_[candidate]) return;
    throw Trouble{candidate,
                  "the output differs from the baseline's: " +
                      first_difference(*outputs_[baseline], *outputs_[candidate]),
                  Trouble::Kind::wrong};
  }

  std::array<Invocation, 2> invocations_;
  std::optional<Metric> metric_;
  bool same_output_;
  Waiting waiting_;
  std::array<std::optional<std::string>, 2> outputs_;  ///< of each side's latest run
};

}  // namespace

Harness command_harness(const plan::Sampling& sampling, const std::vector<std::string>& arguments,
                        const CommandOptions& options) {
  const std::optional<Metric> metric =
      options.metric ? std::optional(Metric(*options.metric)) : std::nullopt;
  return [=](const Contestants& contestants, const Waiting& waiting) {
    const auto invocation = [&](const Contestant& contestant) {
      return Invocation{shell_arguments(contestant.program, arguments), contestant.tree,
                        contestant.environment(), metric || options.same_output,
                        sampling.timeout_seconds};
    };
    Contest::Entry entry{.id = contestants[candidate].program, .sampling = sampling};
    if (metric) entry.cost = options.higher_is_better ? Cost::inverse_of_figure : Cost::figure;
    Field field{.usual_budget_seconds = command_budget_seconds};
    field.contests.push_back(std::make_unique<CommandContest>(
        entry, std::array{invocation(contestants[baseline]), invocation(contestants[candidate])},
        metric, options.same_output, waiting));
    return field;
  };
}

}  // namespace portbench::gate
