#include "portbench/cli/flags.hpp"

#include <map>
#include "portbench/base/text.hpp"
#include "portbench/results/lists.hpp"

namespace portbench::cli {

namespace {

/// A key's own help has the defaults of `run`.
std::string help_of(const plan::Key& key, plan::Key::Use command) {
  using enum plan::Key::Use;
  static const std::map<std::pair<plan::Key::Use, std::string_view>, const char*> own{
      {{gate, "kernel"},
       "Kernels or families, or all; see 'list --kernels' (default: the config ci)"},
      {{gate, "samples"},
       "The pairs of samples in a round (default: 6 for portbench's kernels, and else 1)"},
      {{gate, "max_time"}, "The budget for each case, in place of --budget"},
      {{gate, "processes"}, "Run exactly N rounds (default: until the verdict is clear)"},
      {{gate, "timeout"}, "End a case with an error after this long (default: about 300)"},
      {{gate, "budget"},
       "Start no more rounds after this long (default: 3 s for each case; 30 s for a command)"},
      {{validation, "impl"}, "Implementations; see 'list --kernels' (default: all)"},
      {{validation, "type"},
       "Element types, such as f64, f32, f16, bf16, c64 or i32 (default: all)"},
      {{validation, "layout"},
       "right (row-major), left (column-major), stride (with gaps) or mixed (default: all)"},
      {{validation, "size"}, "Array sizes, such as 1e6 or 64MiB (default: many awkward ones)"},
      {{validation, "timeout"},
       "End a case with an error after this long (default: 301, or 3600 with --deep)"},
      {{validation, "out"}, "Also write the result to this file"}};
  const auto found = own.find({command, key.name});
  return found == own.end() ? std::string(key.help) : found->second;
}

}  // namespace

std::vector<Flag> flags_of(const Command& command) {
  std::vector<Flag> flags = results::mapped(command.options, [](const Option& option) {
    return Flag{"--" + option.name, option.placeholder, option.help, "Options", option.values};
  });
  for (const plan::Key& key : plan::keys()) {
    Flag flag{key.flag(), std::string(key.placeholder), std::string(key.help), "Options", 1, &key};
    if (key.name == "format") {
      if (command.formats.empty()) continue;
      flag.help = "The format of the output: " + base::join(command.formats, ", ") +
                  " (default: " + command.formats.front() + ")";
    } else {
      if (!command.selects || std::ranges::count(command.options, key.name, &Option::name) > 0)
        continue;
      flag.help = help_of(key, *command.selects);
      flag.group = key.scope == plan::Key::Scope::axis ? "Selection" : "Settings";
      if (!key.is_shown_by(*command.selects)) flag.group.clear();
    }
    flags.push_back(flag);
  }
  return flags;
}

}  // namespace portbench::cli
