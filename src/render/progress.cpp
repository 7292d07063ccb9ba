#include "portbench/render/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "portbench/render/document.hpp"

namespace portbench::render {
namespace {

constexpr const char* clear_line = "\r\x1b[K";

bool error_stream_is_terminal() {
  const char* const kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col - 1 : 79;
}

std::string count_and_time(std::size_t done, std::size_t total, double elapsed_seconds,
                           double budget_seconds) {
  if (budget_seconds > 0)
    return fmt::format("{}/{} decided, {:.0f} of {:.0f} s", done, total, elapsed_seconds,
                       budget_seconds);
  if (done == 0) return fmt::format("0/{}", total);
  const long left =
      std::lround(elapsed_seconds / static_cast<double>(done) * static_cast<double>(total - done));
  return fmt::format("{}/{}, {}:{:02} left", done, total, left / 60, left % 60);
}

}  // namespace

std::string progress_line(std::size_t done, std::size_t total, double elapsed_seconds,
                          const std::string& current, std::size_t columns, double budget_seconds) {
  constexpr std::size_t cells = 20;
  const std::string bar(total == 0 ? cells : cells * done / total, '#');
  return fmt::format("[{:.<{}}] {}  {}", bar, cells,
                     count_and_time(done, total, elapsed_seconds, budget_seconds), current)
      .substr(0, columns);
}

Progress::Progress(std::size_t total, double budget_seconds)
    : total_(total),
      budget_seconds_(budget_seconds),
      on_terminal_(total > 0 && error_stream_is_terminal()) {}

Progress::~Progress() {
  if (on_terminal_) std::fputs(clear_line, stderr);
}

void Progress::start(const std::string& name) {
  current_ = printable(name);
  if (on_terminal_) drawn_ = {};
  redraw();
}

void Progress::redraw() {
  using namespace std::chrono_literals;
  const Clock::time_point now = Clock::now();
  const double elapsed = std::chrono::duration<double>(now - started_).count();
  if (total_ == 0 || now - drawn_ < (on_terminal_ ? 50ms : 10s)) return;
  drawn_ = now;
  const std::string text =
      on_terminal_ ? clear_line + progress_line(done_, total_, elapsed, current_,
                                                terminal_columns(), budget_seconds_)
                   : "portbench: " + count_and_time(done_, total_, elapsed, budget_seconds_) +
                         ", at " + current_ + "\n";
  std::fputs(text.c_str(), stderr);
}

}  // namespace portbench::render
