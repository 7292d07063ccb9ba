#pragma once

#include <array>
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

/// Files of one name in both groups, such as gcc.json and clang.json, are no repeats of each other,
/// unless the names only count them. Puts that name before each case that several of them have.
void tell_variants_apart(const std::array<std::vector<Result*>, 2>& groups,
                         const std::array<std::vector<std::string>, 2>& file_names);

}  // namespace portbench::imports
