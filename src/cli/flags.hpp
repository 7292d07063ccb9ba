#pragma once

#include "portbench/cli/command.hpp"

// The one list of each command's flags, from which the parser, the man page and the completions are
// made.
namespace portbench::cli {

inline const std::string program_summary =
    "Benchmarks and validates the building blocks of performance-portable codes.";

struct Flag {
  std::string name;         ///< with its dashes
  std::string placeholder;  ///< empty for a switch
  std::string help;
  std::string group;  ///< its heading in the help; without one it is taken, but not shown
  int values = 1;
  const plan::Key* key = nullptr;  ///< if it is a config key too
};

std::vector<Flag> flags_of(const Command& command);

}  // namespace portbench::cli
