#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "portbench/plan/request.hpp"

namespace portbench::cli {

/// The command line, with its values not yet checked.
struct Arguments {
  std::vector<std::string> typed;
  std::string command;
  std::string input;  ///< the config or result file
  plan::Entries flags;
  std::set<std::string> switches;  ///< flags without a value, such as "resume"
};

/// Nothing if the line only asked for help or the version, which has then been printed.
std::optional<Arguments> parse_arguments(int argc, char** argv);

}  // namespace portbench::cli
