#pragma once

#include "portbench/base/errors.hpp"
#include "portbench/gate/repository.hpp"

namespace portbench::gate {

class BuildFailed : public base::RunError {
 public:
  BuildFailed(const std::string& message, std::string its_log_tail)
      : RunError(message), log_tail(std::move(its_log_tail)) {}

  std::string log_tail;
};

/// Trees of built revisions, kept in one folder by commit and build command.
class Builds {
 public:
  using Tell = std::function<void(const std::string&)>;

  /// `command` is a line for the shell, which runs at the top of a tree.
  Builds(const Repository& repository, std::string command, const std::filesystem::path& folder,
         Tell tell);

  /// Builds the commit unless that has been done. Throws BuildFailed, and tries again next time.
  std::filesystem::path tree_of(const std::string& commit) const;

  /// Below the user's cache folder. Throws UsageError if there is none.
  static std::filesystem::path usual_folder();

 private:
  const Repository& repository_;
  std::string command_;
  std::filesystem::path folder_;
  Tell tell_;
};

}  // namespace portbench::gate
