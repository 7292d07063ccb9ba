#include "portbench/gate/repository.hpp"

#include <fmt/format.h>

#include "portbench/base/errors.hpp"
#include "portbench/base/text.hpp"

namespace portbench::gate {
namespace {

/// Takes the repository's folder and the commit. The files come through the
/// repository itself, so that its filters and a partial clone's remote serve them. A submodule
/// comes from the repository's own copy where there is one.
constexpr const char* checkout_script = R"script(set -e
git init --quiet --object-format="$(git --git-dir="$1" rev-parse --show-object-format)" .
echo "$1/objects" >.git/objects/info/alternates
if [ -f "$1/shallow" ]; then cp "$1/shallow" .git/; fi
git --git-dir="$1" show-ref --tags >.git/packed-refs || true
git update-ref --no-deref HEAD "$2"
GIT_INDEX_FILE="$PWD/.git/index" git --git-dir="$1" --work-tree=. -c core.splitIndex=false \
  -c core.fsmonitor=false read-tree --reset -u --no-sparse-checkout --no-recurse-submodules "$2"
[ -f .gitmodules ] || exit 0
git config remote.origin.url "$(git --git-dir="$1" config remote.origin.url || dirname "$1")"
git submodule --quiet init
git config --local --name-only --get-regexp '^submodule\..*\.url$' | while read -r key; do
  name=${key#submodule.}
  if [ -d "$1/modules/${name%.url}" ]; then
    git config "$key" "$1/modules/${name%.url}"
    git -c protocol.file.allow=always submodule --quiet update -- \
      "$(git config --file .gitmodules "submodule.${name%.url}.path")"
  fi
done
git submodule --quiet update --init --recursive)script";

Completion git(const std::vector<std::string>& arguments) {
  Completion done = run_to_end(
      {shell_arguments("git --no-optional-locks", arguments), {}, measure::current_environment()});
  done.output = std::string(base::trim(done.output));
  return done;
}

}  // namespace

measure::Environment environment_outside_git() {
  measure::Environment environment = measure::current_environment();
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"})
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
  throw base::UsageError(fmt::format(
      "'{}' is not a revision of this repository{}", revision,
      is_shallow()
          ? "; this is a shallow clone, so run 'git fetch --unshallow' for its history, or "
            "'git fetch origin BRANCH:refs/remotes/origin/BRANCH' for another branch"
          : ""));
}

std::string Repository::subject_of(const std::string& commit) const {
  return git({"log", "-1", "--no-show-signature", "--format=%s", commit, "--"}).output;
}

bool Repository::has_uncommitted_changes() const {
  return !git({"status", "--porcelain", "--untracked-files=no"}).output.empty();
}

std::vector<std::string> Repository::path_between(const std::string& first,
                                                  const std::string& last) const {
  if (first == last) throw base::UsageError("GOOD and BAD are the same commit");
  if (!git({"merge-base", "--is-ancestor", first, last}).failure.empty()) {
    throw base::UsageError(fmt::format(
        "{} is no ancestor of {}; {}", abbreviated(first), abbreviated(last),
        is_shallow()
            ? "this is a shallow clone, so run 'git fetch --unshallow' for the commits between them"
            : "name the older commit first, or start from their 'git merge-base'"));
  }
  std::vector<std::string> path = base::split(
      git({"rev-list", "--first-parent", "--reverse", first + ".." + last, "--"}).output, '\n');
  // Where `first` lies on a merged branch, the first of these has another parent.
  const Completion parent = git({"rev-parse", "--verify", "--quiet", path.front() + "^"});
  if (parent.failure.empty() && parent.output != first) path.insert(path.begin(), parent.output);
  path.insert(path.begin(), first);
  return path;
}

void Repository::check_out(const std::string& commit, const std::filesystem::path& tree) const {
  const Completion done = run_to_end({{"/bin/sh", "-c", checkout_script, "sh", git_folder_, commit},
                                      tree,
                                      environment_outside_git()});
  if (!done.failure.empty())
    throw base::RunError(
        done.explain("cannot check out " + abbreviated(commit) + " in " + tree.string()));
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
