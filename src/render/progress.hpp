#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace portbench::render {

/// The bar, the count, the time left at the pace so far, and what runs now; cut to `columns`.
std::string progress_line(std::size_t done, std::size_t total, double elapsed_seconds,
                          const std::string& current, std::size_t columns,
                          double budget_seconds = 0);

/// Progress on standard error: a bar on a terminal, and elsewhere a line now and then.
class Progress {
 public:
  /// With a budget it shows how much of that is spent, and no time left.
  explicit Progress(std::size_t total, double budget_seconds = 0);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void start(const std::string& name);
  void start(const std::string& name, std::size_t done) {
    done_ = done;
    start(name);
  }
  void finish_one() { done_ += done_ < total_ ? 1 : 0; }
  void redraw();

 private:
  using Clock = std::chrono::steady_clock;

  std::size_t total_;
  double budget_seconds_;
  std::size_t done_ = 0;
  std::string current_;
  bool on_terminal_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point drawn_ = started_;
};

}  // namespace portbench::render
