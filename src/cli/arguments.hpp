#pragma once

#include <optional>
#include <vector>

#include "portbench/cli/command.hpp"

namespace portbench::cli {

/// Nothing if the line only asked for help or the version, which has then been printed.
std::optional<Arguments> parse_arguments(int argc, char** argv,
                                         const std::vector<Command>& commands);

}  // namespace portbench::cli
