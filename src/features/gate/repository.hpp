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

  /// The top of the current folder's working tree. Empty outside one.
  static std::filesystem::path top();

  /// From now on, what a shallow clone lacks is fetched from its remote.
  void allow_fetching() { may_fetch_ = true; }

  /// The full id of the commit that a revision names.
  std::string commit_of(const std::string& revision) const;
  /// Where `commit` left the history of `revision`.
  std::string merge_base(const std::string& revision, const std::string& commit) const;
  std::string subject_of(const std::string& commit) const;
  std::optional<std::string> file_at(const std::string& commit, const std::string& path) const;
  /// The text of the commit's build files, and of those with these paths, that may name variables.
  std::string variables_in(const std::string& commit, const std::vector<std::string>& paths) const;
  bool has_uncommitted_changes() const;

  /// A commit that no branch has, with the working tree's files that git does not ignore, but for
  /// `others`. It is HEAD if nothing has changed.
  std::string snapshot(const std::vector<std::string>& others) const;

  /// `first`, and then the commits that lead to `last` along first parents. Where `first` lies on
  /// a merged branch, they start where that branch left, or with `from_merge` at its merge.
  std::vector<std::string> path_between(const std::string& first, const std::string& last,
                                        bool from_merge = false) const;

  /// Fills an empty folder with the commit and its submodules. Each is a repository of its own that
  /// borrows this one's objects, so a build can ask git for its version.
  Completion check_out(const std::string& commit, const std::filesystem::path& tree,
                       double timeout_seconds) const;

 private:
  bool is_shallow() const;
  /// Gives whether it succeeded. `revision` may be a remote's branch.
  bool fetch(const std::string& revision, const std::string& depth) const;

  std::filesystem::path git_folder_;
  bool may_fetch_ = false;
};

bool is_ancestor(const std::string& first, const std::string& last);

/// The user's environment without the variables by which a hook's git names its repository.
measure::Environment environment_outside_git();

/// The first 12 digits.
inline std::string abbreviated(const std::string& commit) { return commit.substr(0, 12); }

/// The place of each commit in the history of the current folder's repository, from the oldest.
/// Empty unless that has them all.
std::map<std::string, std::size_t> places_in_history(const std::set<std::string>& commits);

}  // namespace portbench::gate
