#pragma once

#include <string>
#include <vector>

#include "portbench/import/names.hpp"

// Several programs of one project may each have a benchmark of one name.
namespace portbench::imports {

/// The file name of the executable that wrote another tool's result. Empty if it is not known.
std::string program_of(const Result& result);

/// Puts the program before each name that two programs of one group have, in all groups. Where no
/// group has such a clash, programs may differ, as an old and a new build do.
void tell_programs_apart(const std::vector<std::vector<Result*>>& groups);

}  // namespace portbench::imports
