#include "portbench/gate/builds.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <sys/stat.h>
#include <boost/crc.hpp>
#include <fstream>

#include "portbench/base/interrupt.hpp"
#include "portbench/base/output_file.hpp"
#include "portbench/base/text.hpp"

namespace portbench::gate {
namespace {

namespace fs = std::filesystem;

std::string end_of_file(const fs::path& path, std::streamoff most_bytes) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  file.seekg(std::max<std::streamoff>(file.tellg() - most_bytes, 0));
  return {std::istreambuf_iterator<char>(file), {}};
}

// The cache's limits. Builds that are in use stay, whatever their number.
constexpr std::size_t most_builds = 12;
constexpr std::uintmax_t most_cached_bytes = std::uintmax_t{10} << 30U;

fs::path beside(const fs::path& tree, const char* extension) { return tree.string() + extension; }

/// A build may leave folders that nobody can write to.
void remove_tree(const fs::path& tree) {
  std::error_code error;
  fs::remove(beside(tree, ".built"), error);
  fs::remove_all(tree, error);
  if (error)
    run_to_end({shell_arguments(R"(chmod -R u+rwx "$1"; rm -rf)", {tree}),
                {},
                measure::current_environment()});
}

/// The bytes of its files, and then their paths, each ended by a zero.
std::string receipt_for(const fs::path& tree) {
  std::string paths;
  std::uintmax_t bytes = 0;
  std::error_code ignored;
  for (fs::recursive_directory_iterator each(tree, fs::directory_options::skip_permission_denied),
       end;
       each != end; ++each) {
    if (each->path().filename() == ".git") each.disable_recursion_pending();
    if (!each->is_regular_file(ignored)) continue;
    bytes += each->is_symlink(ignored) ? 0 : each->file_size(ignored);
    paths.append(each->path().string().substr(tree.string().size() + 1)).push_back('\0');
  }
  return fmt::format("{}{}{}", bytes, '\0', paths);
}

/// Gives whether the build has ended, and still has all its files.
bool read_receipt(Build& build) {
  std::ifstream receipt(beside(build.tree, ".built"), std::ios::binary);
  std::string path;
  std::error_code error;
  build.files.clear();
  if (!std::getline(receipt, path, '\0')) return false;
  while (std::getline(receipt, path, '\0')) {
    if (!fs::exists(build.tree / path, error)) return false;
    build.files.insert(path);
  }
  build.ended = fs::last_write_time(beside(build.tree, ".built"));
  build.started = fs::last_write_time(build.tree / ".git/HEAD", error);
  return !error;
}

}  // namespace

Builds::Builds(const Repository& repository, const fs::path& folder, double timeout_seconds,
               Tell tell)
    : repository_(repository),
      folder_(fs::absolute(folder).lexically_normal()),
      timeout_seconds_(timeout_seconds),
      tell_(std::move(tell)) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error)
    throw base::RunError(fmt::format("cannot make {}: {}; choose another folder with --builds",
                                     folder_.string(), error.message()));
}

fs::path Builds::usual_folder() {
  measure::Environment environment = measure::current_environment();
  if (!environment["XDG_CACHE_HOME"].empty())
    return environment["XDG_CACHE_HOME"] + "/portbench/builds";
  if (!environment["HOME"].empty()) return environment["HOME"] + "/.cache/portbench/builds";
  throw base::UsageError("HOME is not set, so name a folder for the builds with --builds");
}

Builds::~Builds() {
  in_use_.clear();
  try {
    prune();
  } catch (const std::exception& error) {
    tell_(std::string("the cache of builds was not pruned: ") + error.what());
  }
}

// A build's log is its lock, and has the date of its last use.
void Builds::prune() const {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> by_use;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    const std::string stem = entry.path().stem();
    if (entry.path().extension() == ".log" && stem.size() > 48 &&
        stem.find_first_not_of("0123456789abcdef-") == std::string::npos)
      by_use.emplace(entry.last_write_time(ignored), folder_ / stem);
  }
  std::size_t count = 0;
  std::uintmax_t total = 0;
  for (const auto& [used, tree] : by_use) {
    std::uintmax_t bytes = 0;
    std::ifstream(beside(tree, ".built")) >> bytes;
    total += bytes;
    ++count;
    // The last two are the sides of the last gate.
    if (count <= 2 || (count <= most_builds && total <= most_cached_bytes)) continue;
    const base::Descriptor lock = base::open_for_writing(beside(tree, ".log"), 0);
    if (!lock || base::held_by_another_run(lock)) continue;
    remove_tree(tree);
    fs::remove(beside(tree, ".log"), ignored);
  }
}

// All trees' paths are equally long, so the paths that get into a program do not move its data.
std::shared_ptr<const Build> Builds::build_of(const std::string& commit,
                                              const std::string& command) {
  if (in_use_.contains({commit, command})) return in_use_.at({commit, command});
  const std::string recipe = command + '\0' + describe_tools(repository_, commit, command);
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693> checksum;
  checksum.process_bytes(recipe.data(), recipe.size());
  const auto built = std::make_shared<Build>(
      Build{folder_ / fmt::format("{}-{:016x}", commit, checksum.checksum())});
  const fs::path log = beside(built->tree, ".log");
  const auto hold = [&](int kind) {
    // The file may be pruned while its lock is awaited.
    for (struct stat held{}; held.st_nlink == 0; fstat(built->lock.get(), &held)) {
      built->lock = base::Descriptor(open(log.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
      if (!built->lock)
        throw base::RunError("cannot write " + log.string() +
                             "; choose another folder with --builds");
      for (bool told = false; flock(built->lock.get(), kind | LOCK_NB) != 0 && errno == EWOULDBLOCK;
           usleep(50'000)) {
        if (!std::exchange(told, true))
          tell_("waiting for another portbench that has " + abbreviated(commit));
        base::throw_if_interrupted();
      }
    }
  };
  for (hold(LOCK_SH); !read_receipt(*built);) {
    if (!built->was_cached)
      throw BuildFailed(
          "the build of " + abbreviated(commit) + " loses files from " + built->tree.string(), "");
    // Another portbench that is faster here builds it.
    if (flock(built->lock.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
      build(commit, command, built->tree);
      built->was_cached = false;
    } else {
      built->lock = {};
      usleep(50'000 + getpid() % 50'000);
      base::throw_if_interrupted();
    }
    flock(built->lock.get(), LOCK_UN);
    hold(LOCK_SH);
  }
  futimens(built->lock.get(), nullptr);
  prune();
  return in_use_[{commit, command}] = built;
}

void Builds::build(const std::string& commit, const std::string& command,
                   const fs::path& tree) const {
  const fs::path log = beside(tree, ".log");
  tell_(fmt::format("building {} ({}); the log is {}", abbreviated(commit),
                    repository_.subject_of(commit), log.string()));
  remove_tree(tree);
  fs::create_directory(tree);
  if (const Completion done = repository_.check_out(commit, tree, timeout_seconds_);
      !done.failure.empty())
    throw BuildFailed(
        done.explain("cannot check out " + abbreviated(commit) + " in " + tree.string()), "");
  measure::Environment environment = variables_into(tree);
  environment.merge(environment_outside_git());
  // ccache would otherwise take each tree's path for a difference.
  environment["CCACHE_BASEDIR"] = tree;
  environment["CCACHE_NOHASHDIR"] = "1";
  std::vector<std::string> arguments{"/bin/sh", "-c", R"(log=$1; shift; exec "$@" >"$log" 2>&1)",
                                     "sh", log};
  std::ranges::move(shell_arguments(command), std::back_inserter(arguments));
  const Completion done = run_to_end({arguments, tree, environment, true, timeout_seconds_});
  if (!done.failure.empty())
    throw BuildFailed(
        fmt::format("the build of {} {}; its whole log is {}", abbreviated(commit),
                    base::replaced(done.failure, "--timeout", "--build-timeout"), log.string()),
        last_lines(end_of_file(log, 8000), 30));
  base::write_file(beside(tree, ".built"), receipt_for(tree));
}

}  // namespace portbench::gate
