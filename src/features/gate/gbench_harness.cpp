#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <map>
#include <set>

#include "portbench/base/input_file.hpp"
#include "portbench/base/text.hpp"
#include "portbench/gate/harness.hpp"
#include "portbench/gate/subprocess.hpp"
#include "portbench/import/import.hpp"

// Only flags that every Google Benchmark from 1.5 on takes are used. A least time is given without
// a unit, since versions before 1.8 refuse one. Results come through a file, so what a program
// prints does no harm.
namespace portbench::gate {
namespace {

/// Processes differ far more than the iterations of one, so each is short. On Snappy's suite, 2 ms
/// gave intervals about a third narrower than 10 ms in the same time.
constexpr double short_sample_seconds = 0.002;
/// For a benchmark whose first iteration is so slow that a short sample would hold nothing else.
constexpr double warm_sample_seconds = 0.01;
/// In a small suite, no easy benchmarks leave their time to a noisy one.
constexpr double least_budget_seconds = 10;

std::string exact_filter(const std::string& name) {
  return "--benchmark_filter=" + exact_pattern(name);
}

/// BENCHMARK_OUT for --benchmark_out=FILE.
std::string variable_of(const std::string& flag) {
  std::string name = flag.substr(2, flag.find('=') - 2);
  for (char& c : name) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return name;
}

constexpr const char* flags_advice =
    "if it does not take Google Benchmark's flags, add --flags-in-env";

/// Throws if `--program` starts with a plain path at which the build left no file.
void require_built(const Contestant& contestant) {
  const std::string file = base::split(base::trim(contestant.program), ' ').front();
  if (file.find('/') == std::string::npos || base::shell_word(file) != file ||
      std::filesystem::is_regular_file(contestant.tree / file))
    return;
  std::string hint;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           contestant.tree, std::filesystem::directory_options::skip_permission_denied)) {
    if (entry.path().filename() == std::filesystem::path(file).filename() &&
        entry.is_regular_file())
      hint = fmt::format("; did you mean {}?",
                         entry.path().lexically_relative(contestant.tree).string());
  }
  throw base::RunError(fmt::format("--program names {}, but the build in {} made no such file{}",
                                   file, contestant.tree.string(), hint));
}

/// The two executables.
class Suites {
 public:
  Suites(Contestants contestants, std::vector<std::string> arguments, bool flags_in_environment,
         double timeout_seconds, Waiting waiting)
      : contestants_(std::move(contestants)),
        arguments_(std::move(arguments)),
        flags_in_environment_(flags_in_environment),
        timeout_seconds_(timeout_seconds),
        waiting_(std::move(waiting)) {
    std::string name =
        std::filesystem::absolute(std::filesystem::temp_directory_path() / "portbench-XXXXXX");
    if (mkdtemp(name.data()) == nullptr)
      throw base::RunError("cannot make a folder like " + name + "; set TMPDIR");
    folder_ = name;
  }
  Suites(const Suites&) = delete;
  Suites& operator=(const Suites&) = delete;
  ~Suites() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  /// A name comes once for each benchmark that has it.
  std::vector<std::string> names(Side side, const std::optional<std::string>& filter) const {
    const std::string role = side == baseline ? "baseline" : "candidate";
    const Contestant& contestant = contestants_[side];
    contestant.tree.empty() ? require_executable(contestant.program, role)
                            : require_built(contestant);
    const std::string list = "--benchmark_list_tests=true";
    const Completion listing =
        run(side, {},
            filter ? std::vector{list, "--benchmark_filter=" + *filter} : std::vector{list}, true);
    if (!listing.failure.empty()) {
      throw base::RunError(
          listing.explain(fmt::format("the {} {} {} when it was asked to list its benchmarks", role,
                                      contestant.program, listing.failure)) +
          (flags_in_environment_ ? "" : fmt::format("; {}", flags_advice)));
    }
    // What the program prints when no benchmark matches is its own.
    std::string own = run(side, {}, {list, exact_filter("no such benchmark")}, true).output;
    const std::vector<std::string> own_lines = base::split(own, '\n');
    std::vector<std::string> found = base::split(listing.output, '\n');
    std::erase_if(found, [&](const std::string& line) {
      return line.empty() || base::contains(own_lines, line);
    });
    if (std::ranges::any_of(found, [&](const std::string& name) { return name.starts_with(list); }))
      throw base::UsageError(fmt::format(
          "the {} {} took {} for an argument of its own; give its arguments after --, and {}", role,
          contestant.program, list, flags_advice));
    // Its last words before the list may lack a line end.
    const std::size_t same = std::ranges::mismatch(own, listing.output).in1 - own.begin();
    const std::size_t start = same == 0 ? 0 : own.rfind('\n', same - 1) + 1;
    const std::string glued(base::trim(own.substr(start, same - start)));
    if (!found.empty() && !glued.empty() && measure(side, found.front(), 0).empty())
      found.front() =
          base::trim(found.front().substr(std::min(glued.size(), found.front().size())));
    return found;
  }

  /// The benchmarks of this name, from a fresh process.
  std::vector<results::CaseResult> measure(Side side, const std::string& name,
                                           double least_seconds) const {
    const std::filesystem::path file = folder_ / "sample.json";
    std::filesystem::remove(file);
    const Completion done =
        run(side,
            {fmt::format("--benchmark_min_time={:.6f}", std::max(least_seconds, 1e-6)),
             "--benchmark_repetitions=1"},
            {exact_filter(name), "--benchmark_out=" + file.string(), "--benchmark_out_format=json"},
            false);
    std::vector<results::CaseResult> cases;
    std::string complaint;
    try {
      std::error_code missing;
      if (std::filesystem::file_size(file, missing) > 0 && !missing)
        cases = imports::import_result(file).cases;
    } catch (const base::UsageError& error) {
      complaint = error.what();
    }
    const bool tells_its_error =
        std::ranges::count(cases, results::Status::error, &results::CaseResult::status) > 0;
    if (!done.failure.empty() && !tells_its_error)
      throw Trouble{side, done.explain("it " + done.failure)};
    if (!complaint.empty()) throw Trouble{side, "its results cannot be read: " + complaint};
    return cases;
  }

 private:
  /// Of two settings of one flag the later wins, so the user's override `defaults` but not `fixed`.
  Completion run(Side side, const std::vector<std::string>& defaults,
                 const std::vector<std::string>& fixed, bool keeps_output) const {
    const Contestant& contestant = contestants_[side];
    measure::Environment environment = contestant.environment();
    std::vector<std::string> arguments;
    const auto add_flags = [&](const std::vector<std::string>& flags) {
      for (const std::string& flag : flags) {
        if (flags_in_environment_) {
          environment[variable_of(flag)] = flag.substr(flag.find('=') + 1);
        } else {
          arguments.push_back(flag);
        }
      }
    };
    add_flags(defaults);
    arguments.insert(arguments.end(), arguments_.begin(), arguments_.end());
    add_flags(fixed);
    if (contestant.tree.empty()) {
      arguments.insert(arguments.begin(), contestant.program);
    } else {
      arguments = shell_arguments(contestant.program, arguments);
    }
    return run_to_end({arguments, contestant.tree, environment, keeps_output, timeout_seconds_},
                      waiting_);
  }

  Contestants contestants_;
  std::vector<std::string> arguments_;
  bool flags_in_environment_;
  double timeout_seconds_;
  Waiting waiting_;
  std::filesystem::path folder_;
};

class BenchmarkContest final : public Contest {
 public:
  /// `place` counts the benchmarks of this name that come before it.
  BenchmarkContest(Entry its_entry, std::string name, std::size_t place,
                   std::shared_ptr<const Suites> suites)
      : Contest(std::move(its_entry)),
        name_(std::move(name)),
        place_(place),
        suites_(std::move(suites)) {}

  /// A side's first process finds out whether it has the benchmark, and fills the file cache.
  void start(Side side) override {
    if (fastest_[side] != HUGE_VAL) return;
    const double warm = measure(side, warm_sample_seconds).seconds->median;
    if (warm < short_sample_seconds &&
        measure(side, short_sample_seconds).seconds->median > 3 * warm)
      sample_seconds_ = warm_sample_seconds;
  }

  Sample sample(Side side, std::optional<std::int64_t> runs) override {
    const results::CaseResult result =
        measure(side, runs ? static_cast<double>(*runs) * fastest_[side] : sample_seconds_);
    const double seconds = result.seconds->median;
    // An iteration of fixed length shows a slowdown only as less work. Short iterations are left
    // out, since some benchmarks declare one total of work however many of them ran.
    if (!runs && seconds >= sample_seconds_ && (remark.empty() || !result.spec.threads)) {
      const double work = result.work(result.merit());
      if (!first_) first_ = {result.merit(), work};
      if (first_->first == result.merit()) scales_[side] = first_->second / work;
    }
    // A stretch stands as it came, since a benchmark may fix its own length.
    const auto iterations =
        static_cast<std::int64_t>(std::clamp(sample_seconds_ / seconds, 1.0, 1e12));
    const double threads = 1.0 * summed_threads_[baseline] / summed_threads_[side];
    return {seconds * scales_[side] * threads, runs.value_or(iterations),
            2 * seconds};  // it runs about as long again to find its length
  }

 private:
  results::CaseResult measure(Side side, double least_seconds) {
    std::vector<results::CaseResult> cases = suites_->measure(side, name_, least_seconds);
    if (cases.size() <= place_)
      throw Trouble{side, "it has no benchmark of this name", Trouble::Kind::lacks};
    results::CaseResult result = std::move(cases[place_]);
    if (result.status == results::Status::skipped)
      throw Trouble{side, "it is skipped: " + result.reason, Trouble::Kind::lacks};
    if (!result.seconds) throw Trouble{side, result.reason};
    result.seconds->median = std::max(result.seconds->median, 1e-12);
    summed_threads_[side] = result.summed_threads.value_or(1);
    versions_[side] = result.library.empty() ? "before v1.8.4" : result.library;
    if (!versions_[other(side)].empty() && versions_[baseline] != versions_[candidate])
      remark = fmt::format("Google Benchmark went from {} to {}", versions_[baseline],
                           versions_[candidate]);
    fastest_[side] = std::min(fastest_[side], result.seconds->median);
    return result;
  }

  std::string name_;
  std::size_t place_;
  std::shared_ptr<const Suites> suites_;
  std::array<double, 2> fastest_{HUGE_VAL, HUGE_VAL};
  std::array<int, 2> summed_threads_{1, 1};
  std::array<std::string, 2> versions_;
  double sample_seconds_ = short_sample_seconds;
  std::optional<std::pair<bench::Merit, double>> first_;  ///< the work of the first long iteration
  std::array<double, 2> scales_{1, 1};  ///< that work, over the work of a side's iteration
};

}  // namespace

std::string exact_pattern(const std::string& name) {
  std::string pattern = "^";
  for (const char c : name) {
    if (std::string_view(R"(.[\()*+?{|^$)").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c;
  }
  return pattern + "$";
}

Harness gbench_harness(const plan::Sampling& sampling, const std::vector<std::string>& arguments,
                       const GbenchOptions& options) {
  const auto is_its_flag = [](const std::string& each) { return each.starts_with("--benchmark_"); };
  if (options.flags_in_environment && std::ranges::any_of(arguments, is_its_flag))
    throw base::UsageError(
        "with --flags-in-env, the arguments after -- must not be Google Benchmark's flags");
  const std::optional<std::string> filter = options.filter;
  return [=](const Contestants& contestants, const Waiting& waiting) {
    const auto suites = std::make_shared<const Suites>(
        contestants, arguments, options.flags_in_environment, sampling.timeout_seconds, waiting);
    Field field;
    std::set<std::string> ids;
    for (const Side side : {candidate, baseline}) {
      std::map<std::string, std::size_t> uses;
      for (const std::string& name : suites->names(side, filter)) {
        const std::size_t place = uses[name]++;
        const std::string id = place == 0 ? name : fmt::format("{} ({})", name, place + 1);
        if (!ids.insert(id).second) continue;
        field.contests.push_back(std::make_unique<BenchmarkContest>(
            Contest::Entry{.id = id, .sampling = sampling, .is_expected = false}, name, place,
            suites));
      }
    }
    if (field.contests.empty())
      throw base::UsageError(
          filter ? "no benchmark matches --filter " + *filter
                 : "neither side lists a benchmark; are they Google Benchmark executables?");
    field.usual_budget_seconds =
        std::max(least_budget_seconds, seconds_a_case * static_cast<double>(field.contests.size()));
    return field;
  };
}

}  // namespace portbench::gate
