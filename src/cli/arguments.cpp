#include "portbench/cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <span>

#include "portbench/base/text.hpp"
#include "portbench/cli/flags.hpp"
#include "portbench/results/result.hpp"

namespace portbench::cli {
namespace {

std::string examples_text(const std::vector<std::string>& examples) {
  std::string text = "Examples:";
  for (const std::string& example : examples) text.append("\n  portbench ").append(example);
  return text;
}

class Parser {
 public:
  explicit Parser(const std::vector<Command>& commands) : commands_(commands) {
    const results::Build build = results::this_build();
    app_.set_version_flag("--version", "portbench " + build.version +
                                           (build.commit.empty() ? "" : " (" + build.commit + ")"));

    app_.require_subcommand(0, 1);
    app_.allow_extras();  // so that the nearest valid name can be offered

    std::vector<std::string> examples{"run"};
    for (const Command& command : commands) {
      add_command(command);
      if (!command.examples.empty()) examples.push_back(command.examples.front());
    }
    app_.footer(examples_text(examples));
  }

  std::optional<Arguments> parse(int argc, char** argv) {
    int own = argc;
    if (argc > 1 && std::ranges::any_of(commands_, [&](const Command& command) {
          return command.passes_on && command.name == argv[1];
        }))
      own = static_cast<int>(std::find(argv, argv + argc, std::string_view("--")) - argv);
    arguments_.passed_on.assign(argv + std::min(own + 1, argc), argv + argc);
    // A...B stands for the two values `A...` and `B`.
    std::vector<std::string> words;
    for (const std::string word : std::span(argv + 1, argv + own)) {
      const bool is_range =
          word.starts_with("--revisions=") || (!words.empty() && words.back() == "--revisions");
      const std::size_t dots = is_range ? word.find("...") : std::string::npos;
      words.push_back(dots == std::string::npos ? word : word.substr(0, dots + 3));
      if (dots != std::string::npos)
        words.push_back(word.ends_with("...") ? "HEAD" : word.substr(dots + 3));
    }
    std::ranges::reverse(words);
    try {
      app_.parse(words);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      throw base::UsageError(std::string(error.what()) + "; see --help");
    }
    refuse_extras(app_);
    if (app_.get_subcommands().empty())
      throw base::UsageError("no command was given; try 'portbench run', or see --help");
    const CLI::App& command = *app_.get_subcommands().front();
    refuse_extras(command);
    // After `--` may also come just an operand, as for any other command.
    if (arguments_.operands.empty() && arguments_.passed_on.size() == 1 &&
        !arguments_.has("harness") && !arguments_.passed_on.front().starts_with('-'))
      arguments_.operands = std::exchange(arguments_.passed_on, {});
    arguments_.command = &*std::ranges::find(commands_, command.get_name(), &Command::name);
    arguments_.all_commands = &commands_;
    arguments_.typed.assign(argv, argv + argc);
    arguments_.typed.front() = std::filesystem::path(argv[0]).filename();
    arguments_.flags = plan::entries_from_flags(flags_);
    return arguments_;
  }

 private:
  void add_command(const Command& command) {
    CLI::App& app = *app_.add_subcommand(command.name, command.summary);
    if (command.summary.empty()) {
      app.group("");
      return;
    }
    app.footer(examples_text(command.examples));
    for (const Operand& operand : command.operands) add_operand(app, operand);
    for (const Flag& flag : flags_of(command)) add_flag(app, flag);
  }

  void add_operand(CLI::App& app, const Operand& operand) {
    const auto store = [this](const CLI::results_t& values) {
      arguments_.operands.insert(arguments_.operands.end(), values.begin(), values.end());
      return true;
    };
    CLI::Option& added = *app.add_option(operand.name, CLI::callback_t(store), operand.help);
    using enum Operand::Count;
    added.required(operand.count == one || operand.count == many);
    if (operand.count == many || operand.count == any) added.expected(1, -1)->allow_extra_args();
  }

  void add_flag(CLI::App& app, const Flag& flag) {
    const auto store = [this, flag](const CLI::results_t& values) {
      if (flag.key != nullptr) {
        flags_[std::string(flag.key->name)] = values;
        return true;
      }
      for (const std::string& value : values) {
        if (flag.values > 1 && value.starts_with("--"))
          throw base::UsageError(flag.name + " takes " + std::to_string(flag.values) +
                                 " values, and " + value + " is not one");
        arguments_.options[flag.name.substr(2)].push_back({value, flag.name});
      }
      return true;
    };
    if (flag.placeholder.empty()) {
      app.add_flag_callback(flag.name, [store] { store({""}); }, flag.help);
      return;
    }
    app.add_option(flag.name, CLI::callback_t(store), flag.help)
        ->type_name(flag.placeholder)
        ->type_size(flag.values)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->group(flag.group);
  }

  static void refuse_extras(const CLI::App& command) {
    if (command.remaining().empty()) return;
    const std::string extra = command.remaining().front();
    std::vector<std::string> choices;
    if (extra.starts_with('-')) {
      for (const CLI::Option* option : command.get_options()) {
        for (const std::string& name : option->get_lnames()) choices.push_back("--" + name);
      }
      base::choose("flag", extra.substr(0, extra.find('=')), choices);
    } else if (command.get_parent() == nullptr) {
      for (const CLI::App* each : command.get_subcommands({})) {
        if (!each->get_group().empty()) choices.push_back(each->get_name());
      }
      base::choose("command", extra, choices);
    }
    throw base::UsageError("'" + extra +
                           "' was not expected; commands and flags are in lower case, and a list "
                           "has commas but no spaces");
  }

  const std::vector<Command>& commands_;
  CLI::App app_{program_summary, "portbench"};
  Arguments arguments_;
  std::map<std::string, std::vector<std::string>> flags_;
};

}  // namespace

std::optional<Arguments> parse_arguments(int argc, char** argv,
                                         const std::vector<Command>& commands) {
  return Parser(commands).parse(argc, argv);
}

}  // namespace portbench::cli
