#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "portbench/bench/descriptor.hpp"
#include "portbench/results/result.hpp"

namespace portbench::results {

/// Keeps a run on disk as it goes: each finished case is appended to a journal, and at the end the
/// result file replaces that in one rename. A failed write throws RunError.
class ResultStore {
 public:
  /// Claims `path`, and makes sure that it can be written. No other run can use it meanwhile.
  explicit ResultStore(const std::filesystem::path& path);

  /// Claims a new name in `folder`, from the start time.
  static ResultStore in_folder(const std::filesystem::path& folder, const std::string& started);

  ResultStore(ResultStore&&) = default;
  ResultStore& operator=(ResultStore&&) = delete;
  ~ResultStore();

  const std::filesystem::path& path() const { return path_; }

  /// Whether a run towards this file has left anything to resume.
  bool has_earlier_run() const;

  /// Saves what a killed run left in the journal as a result file of its own, and gives its name.
  std::optional<std::filesystem::path> set_aside_journal();

  /// Starts the journal with `result` and the cases that it already has.
  void begin(const Result& result);
  void append(const CaseResult& finished);
  void finish(const Result& result);

 private:
  ResultStore(std::filesystem::path path, bench::Descriptor journal);
  bool journal_is_empty() const;

  std::filesystem::path path_;
  bench::Descriptor journal_;  // none if the path is a device or a pipe
};

}  // namespace portbench::results
