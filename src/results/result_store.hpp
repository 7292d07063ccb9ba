#pragma once

#include "portbench/base/descriptor.hpp"
#include "portbench/results/result_file.hpp"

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

  /// Saves what an interrupted or killed run left here under other names.
  void set_aside_unfinished();

  /// Says that this run goes on from what `read_result` finds at the path.
  void resume() { holds_earlier_cases_ = journal_is_empty(); }
  /// The files that now hold earlier runs, which this one would have replaced.
  const std::vector<std::filesystem::path>& set_aside() const { return set_aside_; }

  /// Starts the journal with `result` and the cases that it already has.
  void begin(const Result& result);
  void append(const CaseResult& finished);
  /// An earlier result at the path is kept under another name.
  void finish(const Result& result, const Annotate& annotate = {});

 private:
  ResultStore(std::filesystem::path path, base::Descriptor journal);
  bool journal_is_empty() const;
  std::filesystem::path unused_name(const char* kind) const;
  /// Renames the result at the path, if it has cases and is as complete as this says.
  void keep_earlier_file(bool complete);

  bool holds_earlier_cases_ = false;
  std::filesystem::path path_;
  std::vector<std::filesystem::path> set_aside_;
  base::Descriptor journal_;  // none if the path is a device or a pipe
};

}  // namespace portbench::results
