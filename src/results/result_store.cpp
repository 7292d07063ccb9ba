#include "portbench/results/result_store.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>

#include "portbench/base/errors.hpp"
#include "portbench/base/output_file.hpp"

namespace portbench::results {

using base::Descriptor;
namespace fs = std::filesystem;

ResultStore::ResultStore(fs::path path, Descriptor journal)
    : path_(std::move(path)), journal_(std::move(journal)) {}

ResultStore::ResultStore(const fs::path& path) : path_(path) {
  base::require_writable(path, base::FileKind::result);
  if (base::is_written_in_place(path)) return;
  path_ = base::follow_links(path);
  if (path_.extension() == journal_extension) {
    throw base::UsageError(
        "--out: names that end in .journal are those of journals; choose another");
  }

  Descriptor journal = base::open_for_writing(journal_path(path_), O_CREAT | O_APPEND);
  if (!journal) base::fail_to_write(path);
  if (base::held_by_another_run(journal)) {
    throw base::RunError("another run is writing " + path.string() +
                         "; choose another place with --out");
  }
  base::copy_access(path_, journal);
  journal_ = std::move(journal);
}

ResultStore ResultStore::in_folder(const fs::path& folder, const std::string& started) {
  base::make_folder(folder);
  std::error_code error;
  std::string stem = "run-" + started;
  std::erase(stem, ':');
  for (int n = 1;; ++n) {
    const fs::path path =
        folder / fmt::format("{}{}.json", stem, n == 1 ? "" : fmt::format("-{}", n));
    Descriptor journal = base::open_for_writing(journal_path(path), O_CREAT | O_EXCL | O_APPEND);
    if (!journal && errno != EEXIST) base::fail_to_write(path);
    if (!journal || base::held_by_another_run(journal)) continue;
    ResultStore store(path, std::move(journal));
    if (!fs::exists(path, error)) return store;
  }
}

ResultStore::~ResultStore() {
  if (journal_ && journal_is_empty()) unlink(journal_path(path_).c_str());
}

bool ResultStore::journal_is_empty() const {
  return !journal_ || lseek(journal_.get(), 0, SEEK_END) <= 0;
}

fs::path ResultStore::unused_name(const char* kind) const {
  for (int n = 1;; ++n) {
    fs::path name = fmt::format("{}.{}-{}", path_.string(), kind, n);
    if (!fs::exists(name)) return name;
  }
}

void ResultStore::keep_earlier_file(bool complete) {
  if (!fs::is_regular_file(path_)) return;
  try {
    const Result earlier = read_result_file(path_);
    if (earlier.complete != complete || earlier.cases.empty()) return;
  } catch (const base::UsageError&) {
    if (fs::is_empty(path_)) return;  // any other is damaged, and parts of it may still be of use
  }
  fs::rename(path_, set_aside_.emplace_back(unused_name(complete ? "earlier" : "unfinished")));
}

void ResultStore::set_aside_unfinished() {
  if (!journal_) return;
  keep_earlier_file(false);
  if (journal_is_empty()) return;
  const fs::path name = unused_name("unfinished");
  try {
    const Result killed = read_result_file(journal_path(path_));
    if (killed.cases.empty()) return;
    base::replace(name, to_json(killed));
  } catch (const base::UsageError&) {
    fs::copy_file(journal_path(path_), name);  // damaged, but parts may still be of use
  }
  set_aside_.push_back(name);
}

void ResultStore::begin(const Result& result) {
  if (!journal_) return;
  std::string text = journal_header(result);
  for (const CaseResult& finished : result.cases) text += journal_line(finished);
  journal_ = base::replace(journal_path(path_), text);
}

void ResultStore::append(const CaseResult& finished) {
  if (journal_) base::write_all(journal_, journal_line(finished), journal_path(path_));
}

void ResultStore::finish(const Result& result, const Annotate& annotate) {
  const std::string text = to_json(result, annotate);
  if (!journal_) return base::write_file(path_, text);
  if (!holds_earlier_cases_ || !result.complete) keep_earlier_file(true);
  base::replace(path_, text);
  unlink(journal_path(path_).c_str());
  journal_ = {};
}

}  // namespace portbench::results
