#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "portbench/base/descriptor.hpp"
#include "portbench/measure/environment.hpp"
#include "portbench/measure/link.hpp"

namespace portbench::measure {

struct WorkerCommand {
  std::string executable = "/proc/self/exe";  ///< stays this build even if its file is replaced
  Environment environment;

  friend bool operator==(const WorkerCommand&, const WorkerCommand&) = default;
};

/// A worker in a child process, which never outlives the thread that started it.
class WorkerProcess final : public Link {
 public:
  /// `while_waiting` is called after each reply, and a few times a second during long requests.
  explicit WorkerProcess(WorkerCommand command, std::function<void()> while_waiting = {})
      : command_(std::move(command)), while_waiting_(std::move(while_waiting)) {}
  ~WorkerProcess() override { drop(); }

  const WorkerCommand& command() const { return command_; }

  Answer call(const Request& request, double timeout_seconds) override;
  void hold() override;
  void drop() override;

 private:
  void start();
  void resume();
  std::string receive_line(double timeout_seconds, double& waited_seconds);
  /// Ends the child, by force after `grace_milliseconds`, and gives its wait status.
  int stop(int grace_milliseconds);
  [[noreturn]] void report_death();

  WorkerCommand command_;
  std::function<void()> while_waiting_;
  pid_t child_ = -1;
  base::Descriptor socket_;
  bool busy_ = false;
  bool held_ = false;
};

}  // namespace portbench::measure
