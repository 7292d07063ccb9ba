#include "portbench/cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <filesystem>

#include "portbench/bench/text.hpp"
#include "portbench/plan/keys.hpp"
#include "portbench/results/result.hpp"

namespace portbench::cli {
namespace {

using Scope = plan::Key::Scope;

constexpr const char* examples = R"(Examples:
  portbench run                                  a short tour on every available back end
  portbench run --backend cuda --kernel blas --impl all
  portbench run --kernel axpby --layout left,right --rank 1,3,7 --size 256MiB
  portbench run layouts --out layouts.json       a built-in config
  portbench validate --backend cuda              qualify a compiler, a driver or a GPU
  portbench export layouts.json --format csv)";

class Parser {
 public:
  Parser() {
    const results::Build build = results::this_build();
    app_.set_version_flag("--version", "portbench " + build.version +
                                           (build.commit.empty() ? "" : " (" + build.commit + ")"));
    app_.footer(examples);
    app_.require_subcommand(0, 1);
    app_.allow_extras();  // so that the nearest valid name can be offered

    CLI::App& run = add_selecting_command("run", "Check and time each case");
    add_switch(run, "resume", "Finish the run whose result file --out names");
    CLI::App& validate =
        add_selecting_command("validate", "Check only, on awkward shapes and values");
    add_switch(validate, "deep", "Add more combinations, and sizes past 2^31 and 2^32 elements");
    add_switch(validate, "self-test", "Plant wrong answers, and count how many the checks catch");
    CLI::App& list = add_selecting_command("list", "Show the cases that run would take");
    add_switch(list, "kernels", "Show each kernel with its axes instead");
    add_key(*app_.add_subcommand("devices", "Show the machine, and why a back end is unavailable"),
            "format");
    CLI::App& exporter = *app_.add_subcommand("export", "Print a stored result in another format");
    exporter.add_option("FILE", arguments_.input, "A result file")->required();
    add_key(exporter, "format");
    app_.add_subcommand("worker")->group("");
  }

  std::optional<Arguments> parse(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      throw bench::UsageError(std::string(error.what()) + "; see --help");
    }
    refuse_extras(app_);
    if (app_.get_subcommands().empty())
      throw bench::UsageError("no command was given; try 'portbench run', or see --help");
    const CLI::App& command = *app_.get_subcommands().front();
    refuse_extras(command);
    arguments_.command = command.get_name();
    arguments_.typed.assign(argv, argv + argc);
    arguments_.typed.front() = std::filesystem::path(argv[0]).filename();
    arguments_.flags = plan::entries_from_flags(flags_);
    return arguments_;
  }

 private:
  CLI::App& add_selecting_command(const char* name, const char* summary) {
    CLI::App& command = *app_.add_subcommand(name, summary);
    command.add_option("CONFIG", arguments_.input, "A JSON file, or the name of a built-in config");
    for (const plan::Key& key : plan::keys()) {
      const bool validates = std::string_view(name) == "validate";
      const bool hidden =
          validates ? key.use == plan::Key::Use::timing : key.use == plan::Key::Use::validation;
      const char* const group = key.scope == Scope::axis ? "Selection" : "Settings";
      add_key(command, key.name).group(hidden ? "" : group);
    }
    return command;
  }

  CLI::Option& add_key(CLI::App& command, std::string_view name) {
    const plan::Key& key = *plan::find_key(name);
    const auto store = [this, name](const CLI::results_t& values) {
      flags_[std::string(name)] = values;
      return true;
    };
    return *command.add_option(key.flag(), CLI::callback_t(store), std::string(key.help))
                ->type_name(std::string(key.placeholder))
                ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }

  void add_switch(CLI::App& command, const std::string& name, const std::string& help) {
    command.add_flag_callback(
        "--" + name, [this, name] { arguments_.switches.insert(name); }, help);
  }

  static void refuse_extras(const CLI::App& command) {
    if (command.remaining().empty()) return;
    const std::string extra = command.remaining().front();
    std::vector<std::string> choices;
    if (extra.starts_with('-')) {
      for (const CLI::Option* option : command.get_options()) {
        for (const std::string& name : option->get_lnames()) choices.push_back("--" + name);
      }
      bench::choose("flag", extra.substr(0, extra.find('=')), choices);
    } else if (command.get_parent() == nullptr) {
      for (const CLI::App* each : command.get_subcommands({})) {
        if (!each->get_group().empty()) choices.push_back(each->get_name());
      }
      bench::choose("command", extra, choices);
    }
    throw bench::UsageError("'" + extra +
                            "' was not expected; commands and flags are in lower case, and a list "
                            "has commas but no spaces");
  }

  CLI::App app_{"Benchmarks and validates the building blocks of performance-portable codes.",
                "portbench"};
  Arguments arguments_;
  std::map<std::string, std::vector<std::string>> flags_;
};

}  // namespace

std::optional<Arguments> parse_arguments(int argc, char** argv) {
  return Parser().parse(argc, argv);
}

}  // namespace portbench::cli
