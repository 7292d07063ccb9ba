#include "support/process.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "portbench/results/result_file.hpp"

namespace portbench::test {

results::Result Finished::result() const { return results::parse_result(out); }

pid_t Program::start(const std::string& arguments, const std::string& before) const {
  return start_shell(before + " exec '" PORTBENCH_EXECUTABLE "' >stdout 2>stderr " + arguments);
}

pid_t Program::start_shell(const std::string& line) const {
  const std::string command = "cd '" + folder.path().string() + "' && " + line;
  const pid_t child = fork();
  if (child == 0) {
    execl("/bin/bash", "bash", "-c", command.c_str(), nullptr);
    _exit(127);
  }
  return child;
}

Finished Program::wait_for(pid_t child) const {
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), folder.read("stdout"),
          folder.read("stderr")};
}

bool eventually(const std::function<bool()>& holds) {
  for (int tries = 0; tries < 24'000; ++tries) {
    if (holds()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

}  // namespace portbench::test
