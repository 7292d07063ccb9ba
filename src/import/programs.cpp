#include "portbench/import/programs.hpp"

#include <map>
#include <set>

namespace portbench::imports {

std::string program_of(const Result& result) {
  if (result.run.tool.empty() || result.run.command.empty()) return {};
  const std::string& path = result.run.command.front();
  return path.substr(path.find_last_of("/\\") + 1);
}

namespace {

/// Folders often differ between runs of one program. They count if each comes back in every group.
std::set<std::string> programs_told_by_path(const std::vector<std::vector<Result*>>& groups) {
  std::map<std::string, std::map<std::string, std::set<std::size_t>>> groups_by_path;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const Result* result : groups[group]) {
      if (const std::string program = program_of(*result); !program.empty())
        groups_by_path[program][result->run.command.front()].insert(group);
    }
  }
  std::set<std::string> told_by_path;
  for (const auto& [program, paths] : groups_by_path) {
    const auto recurs = [&](const auto& path) { return path.second.size() == groups.size(); };
    if (groups.size() > 1 && std::ranges::count_if(paths, recurs) > 1) told_by_path.insert(program);
  }
  return told_by_path;
}

}  // namespace

void tell_programs_apart(const std::vector<std::vector<Result*>>& groups) {
  const std::set<std::string> told_by_path = programs_told_by_path(groups);
  const auto title_of = [&](const Result& result) {
    const std::string program = program_of(result);
    return told_by_path.contains(program) ? result.run.command.front() : program;
  };

  std::set<std::string> shared;
  for (const std::vector<Result*>& group : groups) {
    std::map<std::string_view, std::string> owners;
    for (const Result* result : group) {
      const std::string title = title_of(*result);
      for (const CaseResult& each : result->cases) {
        if (!title.empty() && owners.try_emplace(each.spec.id, title).first->second != title)
          shared.insert(each.spec.id);
      }
    }
  }
  for (const std::vector<Result*>& group : groups) {
    for (Result* result : group) {
      const std::string title = title_of(*result);
      for (CaseResult& each : result->cases) {
        if (!title.empty() && shared.contains(each.spec.id))
          each.spec.id = title + "/" + each.spec.id;
      }
    }
  }
}

}  // namespace portbench::imports
