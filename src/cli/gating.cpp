#include "portbench/cli/gating.hpp"

#include <random>

#include "portbench/base/interrupt.hpp"
#include "portbench/base/numbers.hpp"
#include "portbench/base/text.hpp"
#include "portbench/cli/output.hpp"
#include "portbench/cli/request.hpp"
#include "portbench/render/progress.hpp"

namespace portbench::cli {
namespace {

std::optional<std::string> text_of(const Arguments& arguments, const std::string& option) {
  return arguments.has(option) ? std::optional(arguments.all(option).back().text) : std::nullopt;
}

std::string harness_name(const Arguments& arguments) {
  const auto read = [](const std::string& text) {
    return base::choose("harness", text, {"portbench", "gbench", "command"});
  };
  return arguments.option("harness", read, std::string("portbench"));
}

/// A flag that the harness would ignore must not seem to have been obeyed.
void refuse_foreign_flags(const Arguments& arguments) {
  static const std::map<std::string, std::string> owners{{"filter", "gbench"},
                                                         {"flags-in-env", "gbench"},
                                                         {"metric", "command"},
                                                         {"higher-is-better", "command"},
                                                         {"same-output", "command"}};
  static const std::vector<std::string> common{"samples", "processes", "max_time", "timeout",
                                               "budget",  "threshold", "format",   "commit"};
  const std::string harness = harness_name(arguments);
  for (const auto& [option, owner] : owners) {
    if (arguments.has(option) && harness != owner)
      throw base::UsageError(base::join({"--", option, " needs --harness ", owner}, ""));
  }
  if (arguments.has("higher-is-better") && !arguments.has("metric"))
    throw base::UsageError(
        "--higher-is-better needs --metric, since a longer time is never better");
  if (harness == "portbench") {
    if (!arguments.passed_on.empty())
      throw base::UsageError("arguments after -- need --harness gbench or command");
    return;
  }
  if (!arguments.config().empty())
    throw base::UsageError("'" + arguments.config() +
                           "' was not expected; put a command with spaces in quotes");
  for (const auto& [key, values] : arguments.flags) {
    if (!base::contains(common, key))
      throw base::UsageError(values.front().place +
                             " applies to portbench's own cases, not to --harness " + harness);
  }
}

plan::Request read_gate_request(const Arguments& arguments, const bench::Catalog& catalog) {
  refuse_foreign_flags(arguments);
  return plan::Request(
      selected_sweeps(arguments, catalog, harness_name(arguments) == "portbench" ? "ci" : ""));
}

std::string required(const Arguments& arguments, const std::string& option, const char* meaning) {
  if (!arguments.has(option))
    throw base::UsageError("revisions need --" + option + " CMD, " + meaning);
  return *text_of(arguments, option);
}

}  // namespace

std::vector<Option> gating_options(std::vector<Option> own) {
  own.insert(
      own.end(),
      {{"harness", "NAME", "The kind of program: portbench (the default), gbench or command"},
       {"filter", "REGEX", "For gbench: only the benchmarks whose names match"},
       {"flags-in-env", "",
        "For gbench: pass Google Benchmark's flags as environment variables, to a program that "
        "refuses them as arguments"},
       {"metric", "REGEX",
        "For command: judge the number in the first group of the last match in its output, "
        "not its wall time"},
       {"higher-is-better", "", "The metric is a rate, not a time"},
       {"same-output", "",
        "For command: both sides must print the same, apart from the metric's lines"},
       {"build", "CMD", "The shell command that builds a revision, at the top of its tree"},
       {"program", "CMD", "The program to measure in a built tree"},
       {"builds", "FOLDER",
        "Where built revisions are kept (default: ~/.cache/portbench/builds)"}});
  return own;
}

Gating::Gating(const Arguments& arguments, const bench::Catalog& catalog)
    : drives_workers_(harness_name(arguments) == "portbench"),
      request_(read_gate_request(arguments, catalog)) {
  const plan::Entries& entries = request_.shared();
  if (const plan::Value* value = plan::single_value(entries, "threshold"))
    threshold_ = value->read(base::parse_share);
  // A flag is stronger than a config's key, and a config's `max_time` is meant for `run`.
  if (arguments.flags.contains("max_time") && !arguments.flags.contains("budget")) {
    seconds_a_case_ = plan::single_value(entries, "max_time")->read(base::parse_seconds);
  } else if (const plan::Value* budget = plan::single_value(entries, "budget")) {
    budget_seconds_ = budget->read(base::parse_seconds);
  }
  const plan::Sampling sampling = plan::read_sampling(entries);
  if (drives_workers_) {
    harness_ = gate::portbench_harness(request_, catalog);
  } else if (harness_name(arguments) == "gbench") {
    harness_ = gate::gbench_harness(sampling, arguments.passed_on,
                                    {text_of(arguments, "filter"), arguments.has("flags-in-env")});
  } else {
    harness_ =
        gate::command_harness(sampling, arguments.passed_on,
                              {text_of(arguments, "metric"), arguments.has("higher-is-better"),
                               arguments.has("same-output")});
  }
}

gate::Field Gating::field_of(const gate::Contestants& contestants) {
  return harness_(contestants, [this] {
    if (waiting_) waiting_();
  });
}

double Gating::budget_for(const gate::Field& field) const {
  if (seconds_a_case_) return *seconds_a_case_ * static_cast<double>(field.contests.size());
  return budget_seconds_.value_or(field.usual_budget_seconds);
}

gate::Outcome Gating::play(const gate::Contests& contests, gate::Terms terms) {
  render::Progress progress(contests.size(), terms.budget_seconds);
  base::ActiveClock clock;
  waiting_ = [&] {
    clock.seconds();
    progress.redraw();
  };
  terms.order_seed = std::random_device()();
  gate::Outcome outcome = gate::run_gate(
      contests, terms,
      {.starting = [&](const std::string& id, std::size_t decided) { progress.start(id, decided); },
       .clock = [&] { return clock.seconds(); }});
  waiting_ = {};
  return outcome;
}

Revisions::Revisions(const Arguments& arguments)
    : program_(required(arguments, "program", "the program to measure in each tree")),
      builds_(repository_, required(arguments, "build", "the command that builds each tree"),
              arguments.has("builds") ? std::filesystem::path(*text_of(arguments, "builds"))
                                      : gate::Builds::usual_folder(),
              tell) {}

gate::Contestant Revisions::contestant(const std::string& commit) const {
  return {.program = program_, .tree = builds_.tree_of(commit), .commit = commit};
}

measure::Environment read_variables(const Arguments& arguments, const std::string& option) {
  measure::Environment variables;
  for (const plan::Value& setting : arguments.all(option)) {
    const std::size_t equals = setting.text.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw base::UsageError(setting.place + ": '" + setting.text + "' should read NAME=VALUE");
    variables[setting.text.substr(0, equals)] = setting.text.substr(equals + 1);
  }
  return variables;
}

}  // namespace portbench::cli
