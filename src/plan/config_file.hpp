#pragma once

#include <map>
#include <string>

#include "portbench/plan/entries.hpp"

namespace portbench::plan {

/// The texts of the files in configs/, by name.
const std::map<std::string, std::string>& builtin_configs();

/// The sentence with which a built-in config describes itself.
std::string builtin_description(const std::string& name);

/// Checks the structure and the keys; the values are checked when the plan is made.
Sweeps parse_config(const std::string& text, const std::string& source);

/// A path, or the name of a built-in config.
Sweeps load_config(const std::string& name);

}  // namespace portbench::plan
