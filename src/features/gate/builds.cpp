#include "portbench/gate/builds.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <boost/crc.hpp>
#include <fstream>

#include "portbench/base/interrupt.hpp"
#include "portbench/base/output_file.hpp"

namespace portbench::gate {
namespace {

namespace fs = std::filesystem;

std::string end_of_file(const fs::path& path, std::streamoff most_bytes) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  file.seekg(std::max<std::streamoff>(file.tellg() - most_bytes, 0));
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

Builds::Builds(const Repository& repository, std::string command, const fs::path& folder, Tell tell)
    : repository_(repository),
      command_(std::move(command)),
      folder_(fs::absolute(folder)),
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

// All trees' paths are equally long, so the paths that get into a program do not move its data.
fs::path Builds::tree_of(const std::string& commit) const {
  boost::crc_32_type checksum;
  checksum.process_bytes(command_.data(), command_.size());
  fs::path tree = folder_ / fmt::format("{}-{:08x}", commit, checksum.checksum());
  const fs::path log = tree.string() + ".log";
  const fs::path receipt = tree.string() + ".built";  // holds the command, once that has succeeded

  const base::Descriptor lock = base::open_for_writing(log, O_CREAT);
  if (!lock)
    throw base::RunError("cannot write " + log.string() + "; choose another folder with --builds");
  if (base::held_by_another_run(lock)) {
    tell_("waiting for another portbench to build " + abbreviated(commit));
    while (flock(lock.get(), LOCK_EX) != 0 && errno == EINTR) base::throw_if_interrupted();
  }
  if (fs::exists(tree) && fs::exists(receipt) &&
      end_of_file(receipt, std::ssize(command_) + 1) == command_)
    return tree;

  tell_(fmt::format("building {} ({}); the log is {}", abbreviated(commit),
                    repository_.subject_of(commit), log.string()));
  fs::remove(receipt);
  fs::remove_all(tree);
  fs::create_directory(tree);
  repository_.check_out(commit, tree);
  const Completion done =
      run_to_end({{"/bin/sh", "-c", R"(exec /bin/sh -c "$1" >"$2" 2>&1)", "sh", command_, log},
                  tree,
                  environment_outside_git()});
  if (!done.failure.empty()) {
    throw BuildFailed(fmt::format("the build of {} {}; its whole log is {}", abbreviated(commit),
                                  done.failure, log.string()),
                      last_lines(end_of_file(log, 8000), 30));
  }
  base::write_file(receipt, command_);
  return tree;
}

}  // namespace portbench::gate
