#include "portbench/compare/compare.hpp"

#include <fmt/format.h>

#include <future>

#include "portbench/base/numbers.hpp"
#include "portbench/base/text.hpp"
#include "portbench/cli/verdicts.hpp"
#include "portbench/gate/harness.hpp"
#include "portbench/import/import.hpp"
#include "portbench/import/programs.hpp"
#include "portbench/import/readers/google_benchmark.hpp"

namespace portbench::cli {
namespace {

/// The runs of one side. Each is a repeat of the others, so a damaged one is refused.
struct StoredSide {
  std::vector<results::Result> runs;
  std::vector<std::string> names;  ///< of their files
  std::vector<judge::Entry> unread;

  explicit StoredSide(const std::string& path) {
    using Kind = imports::Input::Kind;
    imports::import_each({path}, [&](imports::Input input) {
      if (input.kind == Kind::damaged) throw base::UsageError(input.complaint());
      if (input.kind == Kind::unknown) unread.push_back(judge::unread(input.file, input.reason()));
      for (const std::string& part : input.result.unread)
        unread.push_back(judge::unread(input.file, part));
      if (input.kind != Kind::result) return;
      runs.push_back(std::move(input.result));
      names.push_back(input.file.stem());
    });
    if (runs.empty()) throw base::UsageError("the folder " + path + " holds no results");
  }

  std::vector<results::Result*> pointers() {
    std::vector<results::Result*> all;
    all.reserve(runs.size());
    for (results::Result& run : runs) all.push_back(&run);
    return all;
  }
};

/// OLD and NEW stand for the folders of the two builds, which the results do not know.
std::string gate_command_for(const std::string& id, const StoredSide& now) {
  using base::shell_word;
  for (const results::Result& run : now.runs) {
    const auto found =
        std::ranges::find(run.cases, id, [](const auto& each) { return each.spec.id; });
    if (found == run.cases.end()) continue;
    const bench::Case& spec = found->spec;
    if (run.run.tool.empty())
      return fmt::format(
          "portbench gate --baseline OLD/portbench --candidate NEW/portbench --backend {} --kernel "
          "{}",
          shell_word(spec.backend), shell_word(spec.kernel));
    const std::string program = imports::program_of(run);
    if (run.run.tool != imports::google_benchmark_tool)
      return "portbench gate --harness command --baseline 'OLD COMMAND' --candidate 'NEW COMMAND'";
    const std::size_t after_program = program.empty() ? std::string::npos : id.find(program + "/");
    const std::string name =
        after_program == std::string::npos ? id : id.substr(after_program + program.size() + 1);
    return fmt::format(
        "portbench gate --harness gbench --baseline OLD/{0} --candidate NEW/{0} --filter {1}",
        shell_word(program.empty() ? "bench" : program), shell_word(gate::exact_pattern(name)));
  }
  return {};
}

ExitCode compare(const Arguments& arguments, const bench::Catalog& /*catalog*/,
                 VerdictOutput& output) {
  const compare::Options options{
      arguments.option("threshold", base::parse_share, base::default_threshold),
      arguments.option("noise", base::parse_share, base::default_noise),
      read_directions(arguments)};
  const std::string& base_path = arguments.operands[0];
  const std::string& new_path = arguments.operands[1];

  auto reading =
      std::async(std::launch::async | std::launch::deferred, [&] { return StoredSide(new_path); });
  StoredSide base(base_path);
  StoredSide now = reading.get();
  imports::tell_programs_apart({base.pointers(), now.pointers()});
  imports::tell_variants_apart({base.pointers(), now.pointers()}, {base.names, now.names});
  compare::Comparison comparison = base::at_place(base_path + " and " + new_path, [&] {
    return compare::compare(base.runs, now.runs, options);
  });
  const auto name = [](const std::string& path, std::size_t files) {
    return files > 1 ? fmt::format("{} ({} files)", path, files) : path;
  };
  comparison.base_name = name(base_path, base.runs.size());
  comparison.new_name = name(new_path, now.runs.size());
  for (const StoredSide* side : {&base, &now})
    std::ranges::copy(side->unread, std::back_inserter(comparison.inputs));
  if (const compare::Finding* const doubt = comparison.largest_doubt())
    comparison.gate_command = gate_command_for(doubt->id, now);
  return conclude(comparison, arguments, output);
}

}  // namespace

Command compare_command() {
  return {.name = "compare",
          .summary = "Compare two stored results, from portbench or another tool",
          .examples = {"compare before.json after.json",
                       "compare main-runs/ branch-runs/ --format markdown"},
          .operands = {{"BASE", "A result file, or a folder of repeated runs"},
                       {"NEW", "The result file or folder to judge"}},
          .options = policy_options(direction_options(
              {{"threshold", "PERCENT", "The smallest slowdown that fails (default: 5%)"},
               {"noise", "PERCENT",
                "The noise to assume if a side has fewer than 3 processes (default: 30%)"},
               allow_failed_option})),
          .formats = verdict_formats,
          .run = with_verdict<compare, base::FileKind::comparison>};
}

}  // namespace portbench::cli
