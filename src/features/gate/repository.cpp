#include "portbench/gate/repository.hpp"

#include <fmt/format.h>

#include "portbench/base/errors.hpp"
#include "portbench/base/text.hpp"
#include "portbench/gate/git_scripts.hpp"

namespace portbench::gate {
namespace {

constexpr double fetch_seconds = 1800;

Completion git(const std::vector<std::string>& arguments) {
  Completion done =
      run_to_end({shell_arguments("GIT_TERMINAL_PROMPT=0 git --no-optional-locks", arguments),
                  {},
                  measure::current_environment(),
                  true,
                  fetch_seconds});
  done.output = std::string(base::trim(done.output));
  return done;
}

}  // namespace

measure::Environment environment_outside_git() {
  measure::Environment environment = measure::current_environment();
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
        "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"})
    environment.erase(name);
  return environment;
}

Repository::Repository() {
  const Completion found = git({"rev-parse", "--git-common-dir"});
  if (!found.failure.empty())
    throw base::UsageError(
        found.explain("revisions need git, and a repository in the current folder"));
  git_folder_ = std::filesystem::canonical(found.output);
}

bool Repository::is_shallow() const { return std::filesystem::exists(git_folder_ / "shallow"); }

std::string Repository::commit_of(const std::string& revision) const {
  const Completion found =
      git({"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  if (found.failure.empty()) return found.output;
  Repository fetched = *this;
  fetched.may_fetch_ = false;
  if (fetch(revision, is_shallow() ? "--unshallow" : "--quiet")) return fetched.commit_of(revision);
  throw base::UsageError(fmt::format(
      "'{}' is not a revision of this repository{}", revision,
      is_shallow()
          ? "; this is a shallow clone, so run 'git fetch --unshallow' for its history, or "
            "'git fetch origin BRANCH:refs/remotes/origin/BRANCH' for another branch"
          : ""));
}

std::filesystem::path Repository::top() {
  const Completion found = git({"rev-parse", "--show-toplevel"});
  return found.failure.empty() ? found.output : "";
}

bool is_ancestor(const std::string& first, const std::string& last) {
  return git({"merge-base", "--is-ancestor", first, last}).failure.empty();
}

bool Repository::fetch(const std::string& revision, const std::string& depth) const {
  const std::vector<std::string> remotes = base::split(git({"remote"}).output, '\n');
  if (!may_fetch_ || remotes.front().empty()) return false;
  const std::string first = revision.substr(0, revision.find('/'));
  const bool is_branch = first != revision && base::contains(remotes, first);
  const std::string remote =
      is_branch ? first : (base::contains(remotes, "origin") ? "origin" : remotes.front());
  std::vector<std::string> arguments{"fetch", "--no-recurse-submodules",
                                     is_branch ? "--no-tags" : "--tags", depth, remote};
  if (is_branch)
    arguments.push_back(
        fmt::format("+{}:refs/remotes/{}", revision.substr(first.size() + 1), revision));
  // A pull request's merge commit is on no branch. A commit of the user's is not on the remote.
  if (is_shallow())
    git({"fetch", "--no-recurse-submodules", "--no-tags",
         depth.starts_with("--depth") ? depth : "--deepen=100000", remote,
         git({"rev-parse", "HEAD"}).output});
  if (depth == "--unshallow" && !is_shallow()) std::erase(arguments, depth);
  return git(arguments).failure.empty();
}

std::string Repository::merge_base(const std::string& revision, const std::string& commit) const {
  const auto exists = [](const std::string& name) {
    return git({"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"})
        .failure.empty();
  };
  // A clone for CI has no local branch of the base.
  const bool names_remote = base::contains(base::split(git({"remote"}).output, '\n'),
                                           revision.substr(0, revision.find('/')));
  const bool is_local = !may_fetch_ || names_remote || exists(revision) ||
                        revision.find_first_of("~^") != std::string::npos || !exists("HEAD") ||
                        git({"remote", "get-url", "origin"}).output.empty();
  const std::string name = is_local ? revision : "origin/" + revision;
  for (const char* depth : {"--depth=8", "--depth=256", "--unshallow"}) {
    if (exists(name) && git({"merge-base", "--end-of-options", name, commit}).failure.empty())
      break;
    if (!fetch(name, is_shallow() ? depth : "--quiet")) break;
  }
  const Completion found = git({"merge-base", commit_of(exists(name) ? name : revision), commit});
  if (found.failure.empty()) return found.output;
  throw base::UsageError(
      fmt::format("{} and {} have no commit in common{}", revision, abbreviated(commit),
                  is_shallow() ? "; this is a shallow clone, so run 'git fetch --unshallow'" : ""));
}

std::optional<std::string> Repository::file_at(const std::string& commit,
                                               const std::string& path) const {
  const Completion shown = run_to_end({shell_arguments("git cat-file blob", {commit + ":" + path}),
                                       {},
                                       measure::current_environment()});
  return shown.failure.empty() ? std::optional(shown.output) : std::nullopt;
}

std::string Repository::variables_in(const std::string& commit,
                                     const std::vector<std::string>& paths) const {
  std::vector<std::string> arguments{
      "grep", "-hoIE", R"((\$[({]?|[Ee][Nn][Vv]\{)[A-Za-z_][A-Za-z0-9_]*)", commit, "--"};
  for (const char* name :
       {"*[Mm]akefile*", "*.mk", "*.make", "*CMakeLists.txt", "*.cmake", "CMakePresets.json"})
    arguments.push_back(std::string(":(top)") + name);
  for (const std::string& path : paths) arguments.push_back(":(top,literal)" + path);
  return git(arguments).output;
}

std::string Repository::snapshot(const std::vector<std::string>& others) const {
  std::vector<std::string> arguments{"/bin/sh", "-c", snapshot_script, "sh"};
  for (const std::string& path : others) {
    const std::string inside = std::filesystem::weakly_canonical(std::filesystem::absolute(path))
                                   .lexically_relative(top());
    if (!inside.starts_with("..")) arguments.push_back(inside);
  }
  const Completion done = run_to_end({arguments, top(), environment_outside_git()});
  if (!done.failure.empty()) throw base::RunError(done.explain("cannot read the working tree"));
  return std::string(base::trim(done.output));
}

std::string Repository::subject_of(const std::string& commit) const {
  return git({"log", "-1", "--no-show-signature", "--format=%s", commit, "--"}).output;
}

bool Repository::has_uncommitted_changes() const {
  return !git({"status", "--porcelain", "--untracked-files=no"}).output.empty();
}

std::vector<std::string> Repository::path_between(const std::string& first, const std::string& last,
                                                  bool from_merge) const {
  if (first == last) throw base::UsageError("GOOD and BAD are the same commit");
  if (is_shallow()) fetch(last, "--unshallow");
  if (!is_ancestor(first, last)) {
    throw base::UsageError(fmt::format(
        "{} is no ancestor of {}; {}", abbreviated(first), abbreviated(last),
        is_shallow()
            ? "this is a shallow clone, so run 'git fetch --unshallow' for the commits between them"
            : "name the older commit first, or start from their 'git merge-base'"));
  }
  std::vector<std::string> path = base::split(
      git({"rev-list", "--first-parent", "--reverse", first + ".." + last, "--"}).output, '\n');
  if (from_merge)
    path.erase(path.begin(), std::ranges::partition_point(path, [&](const std::string& each) {
                 return !is_ancestor(first, each);
               }));
  const Completion parent = git({"rev-parse", "--verify", "--quiet", path.front() + "^"});
  if (!from_merge && parent.failure.empty() && parent.output != first)
    path.insert(path.begin(), parent.output);
  path.insert(path.begin(), first);
  return path;
}

Completion Repository::check_out(const std::string& commit, const std::filesystem::path& tree,
                                 double timeout_seconds) const {
  // In a hook that receives a push, the new objects lie apart.
  const char* const incoming = std::getenv("GIT_OBJECT_DIRECTORY");
  return run_to_end({{"/bin/sh", "-c", checkout_script, "sh", git_folder_, commit, top(),
                      incoming != nullptr ? std::filesystem::absolute(incoming) : ""},
                     tree,
                     environment_outside_git(),
                     true,
                     timeout_seconds});
}

std::map<std::string, std::size_t> places_in_history(const std::set<std::string>& commits) {
  std::vector<std::string> arguments{"rev-list", "--date-order", "--reverse", "--end-of-options"};
  arguments.insert(arguments.end(), commits.begin(), commits.end());
  arguments.emplace_back("--");
  const Completion listed = git(arguments);
  std::map<std::string, std::size_t> all;
  for (const std::string& id : base::split(listed.output, '\n')) all.emplace(id, all.size());
  std::map<std::string, std::size_t> places;
  for (const std::string& commit : commits) {
    const auto found = all.lower_bound(commit);
    if (!listed.failure.empty() || found == all.end() || !found->first.starts_with(commit))
      return {};
    places[commit] = found->second;
  }
  return places;
}

}  // namespace portbench::gate
