#include "portbench/measure/worker_process.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include "portbench/base/interrupt.hpp"

namespace portbench::measure {
namespace {

constexpr int poll_milliseconds = 200;
/// For an idle worker to end by itself, so that profilers and sanitizers in it can report.
constexpr int exit_milliseconds = 10'000;
constexpr std::size_t longest_reply_bytes = std::size_t{1} << 20U;

[[noreturn]] void fail(const char* doing) {
  throw WorkerLost(fmt::format("cannot {}: {}", doing, std::generic_category().message(errno)));
}

/// Between fork and exec, where only async-signal-safe calls are allowed.
[[noreturn]] void become_worker(const char* executable, char* const* arguments,
                                char* const* variables, int socket, pid_t supervisor) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Ctrl-C reaches the whole group, and is the supervisor's to handle.
  std::signal(SIGINT, SIG_IGN);
  if (getppid() == supervisor && dup2(socket, STDIN_FILENO) >= 0 &&
      dup2(socket, STDOUT_FILENO) >= 0) {
    execve(executable, arguments, variables);
  }
  _exit(127);
}

}  // namespace

std::string timeout_advice(double timeout_seconds) {
  return fmt::format("timed out after {} s; if it is only slow, raise --timeout", timeout_seconds);
}

void WorkerProcess::start() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail("reach a worker");
  socket_ = base::Descriptor(ends[0]);
  const base::Descriptor theirs(ends[1]);

  std::vector<std::string> texts{program_invocation_name, "worker"};
  for (const auto& [name, value] : command_.environment)
    texts.push_back(fmt::format("{}={}", name, value));
  const std::array<char*, 3> arguments{texts[0].data(), texts[1].data(), nullptr};
  std::vector<char*> variables;
  for (std::size_t i = 2; i < texts.size(); ++i) variables.push_back(texts[i].data());
  variables.push_back(nullptr);

  std::signal(SIGCHLD, SIG_DFL);  // if it came ignored, wait statuses would be lost
  const pid_t supervisor = getpid();
  child_ = fork();
  if (child_ < 0) fail("start a worker");
  if (child_ == 0) {
    become_worker(command_.executable.c_str(), arguments.data(), variables.data(), theirs.get(),
                  supervisor);
  }
}

Answer WorkerProcess::call(const Request& request, double timeout_seconds) {
  base::throw_if_interrupted();
  if (child_ < 0) start();
  resume();
  busy_ = true;
  const std::string line = to_line(request);
  if (send(socket_.get(), line.data(), line.size(), MSG_NOSIGNAL) != std::ssize(line))
    report_death();
  Answer answer;
  const std::string text = receive_line(timeout_seconds, answer.wall_seconds);
  try {
    answer.reply = parse_reply(text);
  } catch (const std::exception& error) {
    drop();
    throw WorkerLost(std::string("the worker's reply makes no sense: ") + error.what());
  }
  busy_ = false;
  return answer;
}

std::string WorkerProcess::receive_line(double timeout_seconds, double& waited_seconds) {
  std::string text;
  base::ActiveClock clock;
  while (!text.ends_with('\n') && text.size() < longest_reply_bytes) {
    if (waited_seconds > timeout_seconds) {
      drop();
      throw TimedOut();
    }
    pollfd wanted{socket_.get(), POLLIN, 0};
    const int ready = poll(&wanted, 1, poll_milliseconds);
    waited_seconds = clock.seconds();
    base::throw_if_interrupted();
    if (while_waiting_) while_waiting_();
    if (ready <= 0) continue;
    std::array<char, 4096> block{};
    const ssize_t count = recv(socket_.get(), block.data(), block.size(), 0);
    if (count <= 0) report_death();
    text.append(block.data(), count);
  }
  return text;
}

void WorkerProcess::hold() {
  if (child_ < 0 || held_) return;
  held_ = true;
  // After Ctrl-Z, `fg` continues the whole group, and that can undo a stop before it is seen. So
  // the signal is repeated. A death is left for the next call to report.
  for (base::ActiveClock clock; clock.seconds() < 1e-3 * exit_milliseconds;) {
    siginfo_t change{};
    if (kill(child_, SIGSTOP) != 0 ||
        waitid(P_PID, child_, &change, WSTOPPED | WEXITED | WNOWAIT | WNOHANG) != 0 ||
        change.si_pid != 0 || base::interrupting_signal() != 0)
      return;
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
}

void WorkerProcess::resume() {
  if (std::exchange(held_, false)) kill(child_, SIGCONT);
}

int WorkerProcess::stop(int grace_milliseconds) {
  resume();
  socket_ = {};
  int status = 0;
  for (int waited = 0; waitpid(child_, &status, WNOHANG) == 0; ++waited) {
    if (waited == grace_milliseconds) kill(child_, SIGKILL);
    if (waited > grace_milliseconds + exit_milliseconds)
      break;  // stuck in a driver; go on without it
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  child_ = -1;
  busy_ = false;
  return status;
}

void WorkerProcess::drop() {
  if (child_ > 0) stop(busy_ ? 0 : exit_milliseconds);
}

void WorkerProcess::report_death() {
  const int status = stop(exit_milliseconds);
  // A scheduler signals every process of a job, and the worker may be the first to go.
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM) poll(nullptr, 0, poll_milliseconds);
  base::throw_if_interrupted();
  if (!WIFSIGNALED(status))
    throw WorkerLost(fmt::format("the worker ended with exit code {}", WEXITSTATUS(status)));
  const int signal = WTERMSIG(status);
  const char* const memory_hint =
      signal == SIGSEGV || signal == SIGABRT ? "; a kernel may have gone outside an array" : "";
  throw WorkerLost(
      fmt::format("the worker crashed with signal {} ({}){}", signal, strsignal(signal),
                  signal == SIGKILL ? "; the system may have run out of memory" : memory_hint));
}

}  // namespace portbench::measure
