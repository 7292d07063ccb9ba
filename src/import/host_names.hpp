#pragma once

#include <deque>
#include <set>

#include "portbench/import/names.hpp"

namespace portbench::imports {

/// Names of hosts that are another of these runs' hosts, each with that one's name.
using Aliases = std::map<std::string, std::string>;

/// Names that differ only in letter case, or in that one of them adds a domain.
Aliases spellings_of_one_host(const std::deque<results::Result>& runs);

/// Files that stand for a host because they name none, and that hold the very figures of a run of
/// STREAM or BabelStream in another file. They are copies of it, or hold one.
Aliases copied_logs(const std::deque<results::Result>& runs, const std::set<std::string>& nameless);

void rename_hosts(const Aliases& aliases, std::deque<results::Result>& runs);

}  // namespace portbench::imports
