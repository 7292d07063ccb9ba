#include "portbench/cli/flags.hpp"

#include "portbench/base/text.hpp"
#include "portbench/results/lists.hpp"

namespace portbench::cli {

std::vector<Flag> flags_of(const Command& command) {
  std::vector<Flag> flags = results::mapped(command.options, [](const Option& option) {
    return Flag{"--" + option.name, option.placeholder, option.help, "Options", option.values};
  });
  for (const plan::Key& key : plan::keys()) {
    Flag flag{key.flag(), std::string(key.placeholder), std::string(key.help), "Options", 1, &key};
    if (key.name == "format") {
      if (command.formats.empty()) continue;
      flag.help = "The format of the output: " + base::join(command.formats, ", ") +
                  " (default: the first)";
    } else {
      if (!command.selects || std::ranges::count(command.options, key.name, &Option::name) > 0)
        continue;
      flag.group = key.scope == plan::Key::Scope::axis ? "Selection" : "Settings";
      if (!key.is_shown_by(*command.selects)) flag.group.clear();
    }
    flags.push_back(flag);
  }
  return flags;
}

}  // namespace portbench::cli
