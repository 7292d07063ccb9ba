#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <map>
#include <set>

#include "portbench/base/input_file.hpp"
#include "portbench/base/privacy.hpp"
#include "portbench/base/text.hpp"
#include "portbench/gate/harness.hpp"
#include "portbench/import/recognition.hpp"
#include "portbench/results/counters.hpp"

// Only flags that every Google Benchmark from 1.5 on takes are used. A least time is given without
// a unit, since versions before 1.8 refuse one. Results come through a pipe, so what a program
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

/// The cases in each of the JSON documents that a program wrote, one for each group that it ran.
std::vector<results::CaseResult> cases_in(std::string_view text) {
  constexpr std::string_view start = "{\n  \"context\"";
  std::vector<results::CaseResult> cases;
  for (std::size_t at = text.find(start); at != std::string_view::npos;) {
    const std::size_t next = text.find(start, at + 1);
    if (auto result = imports::parse_known_result(text.substr(at, next - at)))
      std::ranges::move(result->cases, std::back_inserter(cases));
    at = next;
  }
  return cases;
}

std::string without_digits(std::string line) {
  std::erase_if(line, [](char c) { return c >= '0' && c <= '9'; });
  return line;
}

/// The two executables.
class Suites {
 public:
  Suites(Setting setting, Contestants contestants, Waiting waiting)
      : setting_(std::move(setting)),
        contestants_(std::move(contestants)),
        waiting_(std::move(waiting)) {}

  /// A name comes once for each benchmark that has it.
  std::vector<std::string> names(Side side) {
    const std::string role = side == baseline ? "baseline" : "candidate";
    const std::string& program = contestants_[side].program;
    const std::string list = "--benchmark_list_tests=true";
    std::vector<std::string> flags{list, "--benchmark_format=console"};
    if (!setting_.program.filter.empty())
      flags.push_back("--benchmark_filter=" + setting_.program.filter);
    const Completion listing = run(side, {}, flags, true);
    if (!listing.failure.empty()) {
      throw base::RunError(
          listing.explain(fmt::format("the {} {} {} when it was asked to list its benchmarks", role,
                                      program, listing.failure)) +
          (setting_.program.flags_in_env ? "" : fmt::format("; {}", flags_advice)));
    }
    std::vector<std::string> found;
    if (listing.output.find("\"benchmarks\": [") != std::string::npos) {
      const auto listed = imports::parse_known_result(listing.output);
      for (const results::CaseResult& each :
           listed ? listed->cases : std::vector<results::CaseResult>())
        found.push_back(each.spec.id);
      return found;
    }
    // What the program prints when no benchmark matches is its own, whatever its numbers.
    const std::string own =
        run(side, {}, {flags[0], flags[1], exact_filter("no such benchmark")}, true).output;
    std::multiset<std::string> own_lines;
    for (const std::string& line : base::split(own, '\n')) own_lines.insert(without_digits(line));
    for (const std::string& line : base::split(listing.output, '\n')) {
      if (line.starts_with(list))
        throw base::UsageError(fmt::format(
            "the {} {} took {} for an argument of its own; give its arguments after --, and {}",
            role, program, list, flags_advice));
      if (!own_lines.extract(without_digits(line)) && !line.empty()) found.push_back(line);
    }
    // Its last words before the list may lack a line end, and so join those after it.
    const auto ends_own_line = [&](const std::string& line) {
      return line.ends_with(without_digits(found.back()));
    };
    if (found.size() > 1 && !without_digits(found.back()).empty() &&
        std::ranges::any_of(own_lines, ends_own_line))
      found.pop_back();
    const std::size_t same = std::ranges::mismatch(own, listing.output).in1 - own.begin();
    const std::size_t start = same == 0 ? 0 : own.rfind('\n', same - 1) + 1;
    const std::string glued(base::trim(own.substr(start, same - start)));
    if (!found.empty() && !glued.empty() && measure(side, found.front(), 0).empty())
      found.front() =
          base::trim(found.front().substr(std::min(glued.size(), found.front().size())));
    return found;
  }

  /// The benchmarks of this name, from a fresh process. A program that sends its results to a file
  /// of its own is asked to print them.
  std::vector<results::CaseResult> measure(Side side, const std::string& name,
                                           double least_seconds) {
    const bool prints = prints_results_[side].value_or(false);
    std::vector<results::CaseResult> cases = measure(side, name, least_seconds, prints);
    if (cases.empty() && !prints_results_[side]) {
      cases = measure(side, name, least_seconds, true);
      if (!cases.empty()) prints_results_[side] = true;
    } else {
      prints_results_[side] = prints;
    }
    return cases;
  }

 private:
  std::vector<results::CaseResult> measure(Side side, const std::string& name, double least_seconds,
                                           bool prints) {
    const Completion done =
        run(side,
            {fmt::format("--benchmark_min_time={:.6f}", std::max(least_seconds, 1e-6)),
             "--benchmark_repetitions=1"},
            {exact_filter(name), "--benchmark_out=" + pipe_.path(),
             prints ? "--benchmark_format=json" : "--benchmark_out_format=json"},
            prints);
    std::vector<results::CaseResult> cases;
    std::string complaint;
    try {
      cases = cases_in(prints ? done.output : done.results);
    } catch (const base::UsageError& error) {
      complaint = error.what();
    }
    const bool tells_its_error =
        std::ranges::count(cases, results::Status::error, &results::CaseResult::status) > 0;
    if (!done.failure.empty() && !tells_its_error)
      throw Trouble{side, done.explain("it " + done.failure)};
    if (!complaint.empty()) throw Trouble{side, "its results cannot be read: " + complaint};
    // A program that sets its own filter runs other benchmarks too.
    const std::string id = base::shareable(name);
    std::erase_if(cases, [&](const results::CaseResult& each) {
      return each.spec.id != id && !each.spec.id.starts_with(id + " (");
    });
    return cases;
  }

  /// Of two settings of one flag the later wins, so the user's override `defaults` but not `fixed`.
  Completion run(Side side, const std::vector<std::string>& defaults,
                 const std::vector<std::string>& fixed, bool keeps_output) const {
    measure::Environment variables;
    std::vector<std::string> arguments;
    const auto add_flags = [&](const std::vector<std::string>& flags) {
      for (const std::string& flag : flags) {
        if (setting_.program.flags_in_env)
          variables[variable_of(flag)] = flag.substr(flag.find('=') + 1);
        else
          arguments.push_back(flag);
      }
    };
    add_flags(defaults);
    arguments.insert(arguments.end(), setting_.arguments.begin(), setting_.arguments.end());
    add_flags(fixed);
    const Invocation plain = invocation_of(contestants_[side], side, arguments);
    variables.insert(plain.environment.begin(), plain.environment.end());
    return run_to_end({plain.arguments, plain.folder, variables, keeps_output,
                       setting_.sampling.timeout_seconds, &pipe_},
                      waiting_);
  }

  Setting setting_;
  Contestants contestants_;
  Waiting waiting_;
  ResultPipe pipe_;
  std::array<std::optional<bool>, 2> prints_results_;
};

/// One benchmark on both sides.
struct Benchmark {
  std::string name;
  std::size_t place;  ///< counts the benchmarks of this name that come before it
  std::shared_ptr<Suites> suites;
  std::array<bool, 2> is_listed{};

  results::CaseResult measure(Side side, double least_seconds) const {
    if (!is_listed[side])
      throw Trouble{side, "it has no benchmark of this name", Trouble::Kind::lacks};
    std::vector<results::CaseResult> cases = suites->measure(side, name, least_seconds);
    if (cases.size() <= place)
      throw Trouble{side,
                    "it is listed, and gives no result when it is run by this name; a name must be "
                    "the same in every process, and have no line end or outer blank"};
    results::CaseResult result = std::move(cases[place]);
    if (result.status == results::Status::skipped)
      throw Trouble{side, "it is skipped: " + result.reason, Trouble::Kind::lacks};
    if (!result.seconds) throw Trouble{side, result.reason};
    result.seconds->median = std::max(result.seconds->median, 1e-12);
    return result;
  }
};

class TimeContest final : public Contest {
 public:
  TimeContest(Entry its_entry, Benchmark benchmark)
      : Contest(std::move(its_entry)), benchmark_(std::move(benchmark)) {}

  /// A side's first process finds out whether it has the benchmark, and fills the file cache.
  void start(Side side) override {
    if (firsts_[side]) return;
    const double warm = firsts_[side].emplace(measure(side, warm_sample_seconds)).seconds->median;
    if (warm < short_sample_seconds &&
        measure(side, short_sample_seconds).seconds->median > 3 * warm)
      sample_seconds_ = warm_sample_seconds;
    if (!firsts_[other(side)] || firsts_[baseline]->library == firsts_[candidate]->library) return;
    const auto version = [&](Side own) {
      return firsts_[own]->library.empty() ? "before v1.8.4" : firsts_[own]->library;
    };
    remark =
        fmt::format("Google Benchmark went from {} to {}", version(baseline), version(candidate));
  }

  Sample sample(Side side, std::optional<std::int64_t> runs) override {
    const results::CaseResult result =
        measure(side, runs ? static_cast<double>(*runs) * fastest_[side] : sample_seconds_);
    const double seconds = result.seconds->median;
    if (!runs && seconds >= sample_seconds_) scales_[side] = scale_for_work(result);
    const double threads =
        1.0 * firsts_[baseline]->summed_threads.value_or(1) / result.summed_threads.value_or(1);
    // A stretch stands as it came, since a benchmark may fix its own length.
    const auto iterations =
        static_cast<std::int64_t>(std::clamp(sample_seconds_ / seconds, 1.0, 1e12));
    return {seconds * scales_[side] * threads, runs.value_or(iterations),
            2 * seconds};  // it runs about as long again to find its length
  }

 private:
  results::CaseResult measure(Side side, double least_seconds) {
    results::CaseResult result = benchmark_.measure(side, least_seconds);
    fastest_[side] = std::min(fastest_[side], result.seconds->median);
    return result;
  }

  /// An iteration of fixed length shows a slowdown only as less work. This is the work of the
  /// baseline's first run over this one's, by the first rate that tells more than the time.
  double scale_for_work(const results::CaseResult& run) const {
    const results::CaseResult& first = *firsts_[baseline];
    const std::vector<results::Counter> counters = results::counters_of(run);
    for (const results::Counter& before : results::counters_of(first)) {
      const auto now = std::ranges::find(counters, before.name, &results::Counter::name);
      if (before.unit.better != base::Better::higher || now == counters.end() ||
          !(before.value > 0) || !results::adds_to_time(first, before, run, now->value))
        continue;
      return std::min(before.value * first.seconds->median / (now->value * run.seconds->median),
                      1e6);
    }
    return 1;
  }

  Benchmark benchmark_;
  std::array<std::optional<results::CaseResult>, 2> firsts_;
  std::array<double, 2> fastest_{HUGE_VAL, HUGE_VAL};
  double sample_seconds_ = short_sample_seconds;
  std::array<double, 2> scales_{1, 1};
};

class CounterContest final : public Contest {
 public:
  CounterContest(Entry its_entry, Benchmark benchmark)
      : Contest(std::move(its_entry)), benchmark_(std::move(benchmark)) {}

  /// Runs of two lengths show whether the counter is a total over the iterations.
  void start(Side side) override {
    if (is_total_[side]) return;
    const auto [brief, few] = read(side, short_sample_seconds);
    const auto [long_one, many] = read(side, 2 * warm_sample_seconds);
    const double growth = std::log(long_one / brief);
    if (many == few && growth > std::log(2))
      throw Trouble{side,
                    "its counter grows with the iterations, which aggregates alone do not give; "
                    "mark it kAvgIterations"};
    is_total_[side] = std::abs(growth - std::log(many / few)) < std::abs(growth);
  }

  Sample sample(Side side, std::optional<std::int64_t> runs) override {
    const auto [value, iterations] = read(side, short_sample_seconds);
    const bool is_total = *is_total_[baseline] || *is_total_[candidate];
    // Rounded, so that a threshold of 0% does not depend on the last bits of a quotient.
    const double each = std::max(
        static_cast<double>(static_cast<float>(is_total ? value / iterations : value)), zero_cost);
    return {entry.unit->better == base::Better::higher ? 1 / each : each, runs.value_or(1),
            short_sample_seconds};
  }

 private:
  /// The counter and the iterations.
  std::pair<double, double> read(Side side, double least_seconds) const {
    const results::CaseResult result = benchmark_.measure(side, least_seconds);
    const auto iterations = static_cast<double>(result.iterations.value_or(1));
    if (result.metrics.contains(entry.counter))
      return {result.metrics.at(entry.counter), iterations};
    for (const results::Counter& rate : results::counters_of(result)) {
      if (rate.name == entry.counter) return {rate.value, iterations};
    }
    throw Trouble{side, "it has no counter " + entry.counter, Trouble::Kind::lacks};
  }

  Benchmark benchmark_;
  std::array<std::optional<bool>, 2> is_total_;
};

/// Its time, and each counter that a rule names for it.
void add_contests(const std::string& id, const Benchmark& benchmark, const Setting& setting,
                  Contests& contests) {
  const Contest::Entry entry{
      .id = id, .sampling = setting.sampling, .is_expected = false, .name = id};
  contests.push_back(std::make_unique<TimeContest>(entry, benchmark));
  std::set<std::string> counters;
  for (const Rule& rule : setting.rules) {
    if (rule.counter.empty() || !(base::fits_any({rule.pattern}, id) ||
                                  base::fits_any({rule.pattern}, setting.program.run + ":" + id)))
      continue;
    Contest::Entry counted = entry;
    counted.id += ":" + (counted.counter = rule.counter);
    counted.unit = base::Unit{.better = rule.better == base::Better::unknown
                                            ? base::unit_in_name(rule.counter).better
                                            : rule.better};
    if (counters.insert(rule.counter).second)
      contests.push_back(std::make_unique<CounterContest>(counted, benchmark));
  }
}

}  // namespace

std::string exact_pattern(const std::string& name) {
  std::string pattern = "^";
  for (const char c : name) {
    if (std::string_view(R"(.[\()*+?{|^$)").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c;
  }
  return pattern + "$";
}

Harness gbench_harness(const Setting& setting) {
  const auto is_its_flag = [](const std::string& each) { return each.starts_with("--benchmark_"); };
  if (setting.program.flags_in_env && std::ranges::any_of(setting.arguments, is_its_flag))
    throw base::UsageError(
        "with --flags-in-env, the arguments after -- must not be Google Benchmark's flags");
  return [setting](const Contestants& contestants, const Waiting& waiting) {
    const auto suites = std::make_shared<Suites>(setting, contestants, waiting);
    std::map<std::string, Benchmark> benchmarks;
    std::vector<std::string> ids;
    for (const Side side : {candidate, baseline}) {
      std::map<std::string, std::size_t> uses;
      for (const std::string& name : suites->names(side)) {
        const std::size_t place = uses[name]++;
        const auto [known, is_new] =
            benchmarks.try_emplace(place == 0 ? name : fmt::format("{} ({})", name, place + 1),
                                   Benchmark{name, place, suites});
        known->second.is_listed[side] = true;
        if (is_new) ids.push_back(known->first);
      }
    }
    if (ids.empty() && setting.program.filter.empty())
      throw base::UsageError("neither side of " + contestants[candidate].program +
                             " lists a benchmark; are they Google Benchmark executables?");
    Field field{.usual_budget_seconds = std::max(least_budget_seconds,
                                                 seconds_a_case * static_cast<double>(ids.size()))};
    for (const std::string& id : ids) add_contests(id, benchmarks.at(id), setting, field.contests);
    return field;
  };
}

}  // namespace portbench::gate
