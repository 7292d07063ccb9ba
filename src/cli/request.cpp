#include "portbench/cli/request.hpp"

#include <algorithm>

#include "portbench/cli/output.hpp"
#include "portbench/cli/resume.hpp"
#include "portbench/results/result_file.hpp"

namespace portbench::cli {
namespace {

using Launch = RunRequest::Launch;

bool selects_cases(const Arguments& arguments) {
  return !arguments.config().empty() || std::ranges::any_of(arguments.flags, [](const auto& entry) {
    const plan::Key* const key = plan::find_key(entry.first);
    return key == nullptr || key->scope == plan::Key::Scope::axis;
  });
}

std::optional<std::filesystem::path> read_out(const plan::Entries& entries) {
  const plan::Value* const out = plan::single_value(entries, "out");
  if (out == nullptr) return std::nullopt;
  if (out->text.empty()) throw base::UsageError(out->place + ": the file name is empty");
  return out->text;
}

bool holds_times(const std::filesystem::path& file) {
  try {
    return results::has_result(file) && std::ranges::any_of(results::read_result(file).cases,
                                                            [](const results::CaseResult& each) {
                                                              return each.seconds.has_value();
                                                            });
  } catch (const base::UsageError&) {
    return false;  // it is no result
  }
}

Launch read_launch(const Arguments& arguments, const plan::Entries& entries) {
  if (arguments.has("per-node") && !arguments.has("mpi"))
    throw base::UsageError("--per-node needs --mpi");
  if (arguments.has("per-node") && !entries.contains("out"))
    throw base::UsageError("--per-node needs --out FOLDER");
  if (arguments.has("mpi")) return arguments.has("per-node") ? Launch::mpi_per_node : Launch::mpi;
  return arguments.has("together") ? Launch::together : Launch::alone;
}

/// What `--resume` goes on from. With a selection of its own it may also be the first try.
std::optional<results::Result> earlier_run(const Arguments& arguments, Launch launch,
                                           const std::optional<std::filesystem::path>& out) {
  if (!arguments.has("resume")) return std::nullopt;
  if (launch != Launch::alone)
    throw base::UsageError(
        "--resume would run cases alone that should run at once; start a new run");
  if (!out) throw base::UsageError("--resume needs the run's result file: add --out FILE");
  if (selects_cases(arguments) && !results::has_result(*out)) return std::nullopt;
  results::Result earlier = results::read_result(*out);
  if (earlier.health) throw base::UsageError("a health check cannot be resumed; start a new one");
  return earlier;
}

}  // namespace

plan::Sweeps selected_sweeps(const Arguments& arguments, const bench::Catalog& catalog,
                             const std::string& usual) {
  return plan::read_sweeps(arguments.config(), arguments.flags,
                           catalog.has_builtin_kernels() ? usual : "");
}

RunRequest read_run_request(const Arguments& arguments, const bench::Catalog& catalog) {
  plan::Sweeps sweeps = selected_sweeps(arguments, catalog, "tour");
  const Launch launch = read_launch(arguments, sweeps.front());
  const std::string format = read_format(sweeps.front(), result_formats);
  const auto out = read_out(sweeps.front());

  std::optional<results::Result> earlier = earlier_run(arguments, launch, out);
  if (earlier) {
    plan::Sweeps known = from_stored(earlier->run.sweeps, out->string());
    if (selects_cases(arguments)) {
      sweeps = joined(sweeps, known);
    } else {
      for (plan::Entries& sweep : known) sweep = plan::overridden(sweep, arguments.flags);
      sweeps = known;
    }
  }
  for (plan::Entries& sweep : sweeps) {
    if (launch == Launch::together) sweep.insert({"device", {{"all", "--together"}}});
  }
  if (const plan::Value* vs = plan::single_value(sweeps.front(), "vs");
      vs != nullptr && launch != Launch::alone)
    throw base::UsageError(vs->place +
                           ": cases are compared one at a time, so leave out --together and --mpi");
  return {plan::Request(sweeps), arguments.typed,         format, out, launch,
          std::move(earlier),    arguments.has("verbose")};
}

RunRequest read_validation_request(const Arguments& arguments, const bench::Catalog& catalog,
                                   const std::vector<std::string>& formats) {
  const plan::Request cases(selected_sweeps(arguments, catalog, ""));
  std::optional<std::filesystem::path> out = read_out(cases.shared());
  if (out && !arguments.flags.contains("out") && holds_times(*out)) {
    tell("the config's out, " + out->string() +
         ", holds timed results and stays as it is; name another file with --out");
    out.reset();
  }
  return {cases, arguments.typed, read_format(cases.shared(), formats), out};
}

RunRequest read_health_request(const Arguments& arguments, const plan::Entries& entries,
                               const std::vector<std::string>& formats) {
  return {plan::Request({entries}), arguments.typed, read_format(entries, formats),
          read_out(entries), read_launch(arguments, entries)};
}

}  // namespace portbench::cli
