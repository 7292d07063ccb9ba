#include "portbench/base/text.hpp"
#include "portbench/gate/harness.hpp"
#include "portbench/gate/shared_runs.hpp"
#include "portbench/import/recognition.hpp"

namespace portbench::gate {

// Catch2 spends over half a second on its clock in each process, so one process measures all the
// test cases that are still open. Only flags that Catch2 2.11.2 and 3 share are used.
namespace {

constexpr double least_catch2_seconds = 60;

/// The tests that are not hidden, and the hidden ones that are tagged as benchmarks.
constexpr const char* usual_tests = "~[.],[!benchmark],[benchmark]";

std::string as_test_name(const std::string& name) {
  std::string escaped;
  for (const char c : name)
    escaped.append(std::string_view(R"(\,[]~")").find(c) == std::string_view::npos ? 0 : 1, '\\')
        .push_back(c);
  return escaped;
}

class Catch2Suites {
 public:
  Catch2Suites(Setting setting, Contestants contestants, Waiting waiting)
      : setting_(std::move(setting)),
        contestants_(std::move(contestants)),
        waiting_(std::move(waiting)) {}

  SharedRuns::Run operator()(Side side, const std::set<std::string>& open) {
    std::set<std::string> tests;
    for (const std::string& name : open) tests.insert(tests_[name]);
    const std::string& filter = setting_.program.filter;
    std::vector<std::string> arguments{open.empty() ? (filter.empty() ? usual_tests : filter)
                                                    : base::join({tests.begin(), tests.end()}, ","),
                                       "--reporter", "xml", "--out", pipe_->path()};
    // Catch2 refuses a flag that comes twice.
    for (const std::vector<std::string>& flag :
         std::vector<std::vector<std::string>>{{"--benchmark-samples", "10"},
                                               {"--benchmark-warmup-time", "2"},
                                               {"--benchmark-no-analysis"},
                                               {"--order", "decl"},
                                               {"--rng-seed", "1"}}) {
      const auto is_given = [&](const std::string& each) {
        return each.find(flag.front()) != std::string::npos;
      };
      if (!is_given(contestants_[side].program) &&
          std::ranges::none_of(setting_.arguments, is_given))
        arguments.insert(arguments.end(), flag.begin(), flag.end());
    }
    arguments.insert(arguments.end(), setting_.arguments.begin(), setting_.arguments.end());
    Invocation invocation = invocation_of(contestants_[side], side, arguments);
    invocation.timeout_seconds = setting_.sampling.timeout_seconds;
    invocation.results = pipe_.get();
    return run_of(side, run_to_end(invocation, waiting_));
  }

 private:
  SharedRuns::Run run_of(Side side, const Completion& done) {
    std::optional<results::Result> result;
    try {
      result = imports::parse_known_result(done.results);
    } catch (const base::UsageError& error) {
      throw Trouble{side,
                    done.explain(done.failure.empty()
                                     ? std::string("its results cannot be read: ") + error.what()
                                     : "it " + done.failure)};
    }
    const auto has_failed = [](const results::CaseResult& each) { return each.has_failed(); };
    if (!result || result->cases.empty() ||
        (!done.failure.empty() && std::ranges::none_of(result->cases, has_failed)))
      throw Trouble{
          side, done.explain(done.failure.empty()
                                 ? "it ran no Catch2 benchmark; select hidden ones with --filter"
                                 : "it " + done.failure)};
    SharedRuns::Run run{done.seconds};
    for (const results::CaseResult& each : result->cases) {
      tests_[each.spec.id] = as_test_name(each.about.family);
      if (each.seconds)
        run.figures[each.spec.id] = {each.seconds->median};
      else
        run.troubles.insert({each.spec.id,
                             {side, each.reason,
                              each.status == results::Status::wrong ? Trouble::Kind::wrong
                                                                    : Trouble::Kind::error}});
    }
    return run;
  }

  Setting setting_;
  Contestants contestants_;
  Waiting waiting_;
  std::shared_ptr<ResultPipe> pipe_ = std::make_shared<ResultPipe>();
  std::map<std::string, std::string> tests_;  ///< the test case of each benchmark
};

}  // namespace

Harness catch2_harness(const Setting& setting) {
  return [setting](const Contestants& contestants, const Waiting& waiting) {
    const auto runs = std::make_shared<SharedRuns>(Catch2Suites(setting, contestants, waiting));
    std::set<std::string> names = runs->names();
    if (names.empty()) names = {contestants[candidate].program};  // which fails for the same cause
    Field field{.usual_budget_seconds = std::max(
                    least_catch2_seconds, seconds_a_case * static_cast<double>(names.size()))};
    for (const std::string& name : names)
      field.contests.push_back(
          shared_contest({.id = name, .sampling = setting.sampling}, name, runs));
    return field;
  };
}

}  // namespace portbench::gate
