#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "portbench/gate/subprocess.hpp"

namespace portbench::gate {

/// The git repository of the current folder. Nothing here changes its working tree, index or
/// branches. All throws UsageError, with what to do.
class Repository {
 public:
  Repository();

  /// The full id of the commit that a revision names.
  std::string commit_of(const std::string& revision) const;
  std::string subject_of(const std::string& commit) const;
  bool has_uncommitted_changes() const;

  /// `first`, and then the commits that lead from it to `last` along first parents.
  std::vector<std::string> path_between(const std::string& first, const std::string& last) const;

  /// Fills an empty folder with the commit and its submodules. The folder is a repository of its
  /// own that borrows this one's objects, so a build can ask git for its version. Throws RunError.
  void check_out(const std::string& commit, const std::filesystem::path& tree) const;

 private:
  bool is_shallow() const;

  std::filesystem::path git_folder_;
};

/// The user's environment without the variables by which a hook's git names its repository.
measure::Environment environment_outside_git();

/// The first 12 digits.
inline std::string abbreviated(const std::string& commit) { return commit.substr(0, 12); }

/// The place of each commit in the history of the current folder's repository, from the oldest.
/// Empty unless that has them all.
std::map<std::string, std::size_t> places_in_history(const std::set<std::string>& commits);

}  // namespace portbench::gate
