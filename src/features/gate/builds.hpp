#pragma once

#include <map>
#include <memory>
#include <set>

#include "portbench/base/descriptor.hpp"
#include "portbench/base/errors.hpp"
#include "portbench/gate/repository.hpp"

namespace portbench::gate {

class BuildFailed : public base::RunError {
 public:
  BuildFailed(const std::string& message, std::string its_log_tail)
      : RunError(message), log_tail(std::move(its_log_tail)) {}

  std::string log_tail;
};

/// A built revision. No portbench removes it while this lasts.
struct Build {
  std::filesystem::path tree;
  std::set<std::string> files;  ///< that it had when the build ended, by their paths in it
  std::filesystem::file_time_type started;
  std::filesystem::file_time_type ended;
  bool was_cached = true;
  base::Descriptor lock;
};

/// Trees of built revisions, kept in one folder by commit, build command and tools.
class Builds {
 public:
  using Tell = std::function<void(const std::string&)>;

  Builds(const Repository& repository, const std::filesystem::path& folder, double timeout_seconds,
         Tell tell);
  Builds(const Builds&) = delete;
  Builds& operator=(const Builds&) = delete;
  ~Builds();

  /// `command` is a line for the shell, which runs at the top of a tree unless the cache has that
  /// whole. Throws BuildFailed, and tries again next time.
  std::shared_ptr<const Build> build_of(const std::string& commit, const std::string& command);

  /// Below the user's cache folder. Throws UsageError if there is none.
  static std::filesystem::path usual_folder();

 private:
  void build(const std::string& commit, const std::string& command,
             const std::filesystem::path& tree) const;
  /// Removes the builds that were used longest ago, down to the cache's limits.
  void prune() const;

  const Repository& repository_;
  std::filesystem::path folder_;
  double timeout_seconds_;
  Tell tell_;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<const Build>> in_use_;
};

/// All that a build of this commit may depend on outside its tree: the versions of the compilers
/// and of the programs that the command names, and the variables that it or a build file may read.
std::string describe_tools(const Repository& repository, const std::string& commit,
                           const std::string& command);

/// The variables that name paths in the user's checkout, such as LD_LIBRARY_PATH=$PWD/build, with
/// those that `tree` has too leading there. Otherwise both sides would run the checkout's code.
measure::Environment variables_into(const std::filesystem::path& tree);

}  // namespace portbench::gate
