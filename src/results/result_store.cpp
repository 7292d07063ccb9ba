#include "portbench/results/result_store.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdio>

#include "portbench/bench/errors.hpp"
#include "portbench/results/result_file.hpp"

namespace portbench::results {
namespace {

using bench::Descriptor;
namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, int error = errno) {
  throw bench::RunError(fmt::format("cannot write {}: {}; choose another place with --out",
                                    path.string(), std::generic_category().message(error)));
}

Descriptor open_for_writing(const fs::path& path, int flags) {
  return Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666));
}

void write_all(const Descriptor& file, std::string_view text, const fs::path& path) {
  while (!text.empty()) {
    const ssize_t written = write(file.get(), text.data(), text.size());
    if (written < 0 && errno != EINTR) fail(path);
    if (written > 0) text.remove_prefix(written);
  }
}

/// Some cluster file systems have no locks, and there nothing can be told.
bool held_by_another_run(const Descriptor& journal) {
  return flock(journal.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/// Puts `text` at `path`, whole or not at all. The new file stays open and locked.
Descriptor replace(const fs::path& path, std::string_view text) {
  const fs::path partial = path.string() + ".partial";
  Descriptor file = open_for_writing(partial, O_CREAT | O_TRUNC | O_APPEND);
  if (!file || held_by_another_run(file)) fail(path);
  try {
    write_all(file, text, path);
    if (fsync(file.get()) != 0 || std::rename(partial.c_str(), path.c_str()) != 0) fail(path);
  } catch (...) {
    unlink(partial.c_str());
    throw;
  }
  return file;
}

}  // namespace

ResultStore::ResultStore(fs::path path, Descriptor journal)
    : path_(std::move(path)), journal_(std::move(journal)) {}

ResultStore::ResultStore(const fs::path& path) : path_(path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::is_directory(status) || path.filename().empty()) fail(path, EISDIR);
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) fail(path);
  if (fs::exists(status) && !fs::is_regular_file(status)) return;  // never renamed over
  if (fs::is_symlink(path, ignored)) path_ = fs::weakly_canonical(path, ignored);

  Descriptor journal = open_for_writing(journal_path(path_), O_CREAT | O_APPEND);
  if (!journal) fail(path);
  if (held_by_another_run(journal)) {
    throw bench::RunError("another run is writing " + path.string() +
                          "; choose another place with --out");
  }
  journal_ = std::move(journal);
}

ResultStore ResultStore::in_folder(const fs::path& folder, const std::string& started) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail(folder, error.value());
  std::string stem = "run-" + started;
  std::erase(stem, ':');
  for (int n = 1;; ++n) {
    const fs::path path =
        folder / fmt::format("{}{}.json", stem, n == 1 ? "" : fmt::format("-{}", n));
    Descriptor journal = open_for_writing(journal_path(path), O_CREAT | O_EXCL | O_APPEND);
    if (!journal && errno != EEXIST) fail(path);
    if (!journal || held_by_another_run(journal)) continue;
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

bool ResultStore::has_earlier_run() const {
  std::error_code ignored;
  return !journal_is_empty() || fs::is_regular_file(path_, ignored);
}

std::optional<fs::path> ResultStore::set_aside_journal() {
  if (journal_is_empty()) return std::nullopt;
  const Result killed = read_result(path_);
  if (killed.cases.empty()) return std::nullopt;
  for (int n = 1;; ++n) {
    fs::path aside = fmt::format("{}.unfinished-{}", path_.string(), n);
    if (fs::exists(aside)) continue;
    replace(aside, to_json(killed));
    return aside;
  }
}

void ResultStore::begin(const Result& result) {
  if (!journal_) return;
  std::string text = journal_header(result);
  for (const CaseResult& finished : result.cases) text += journal_line(finished);
  journal_ = replace(journal_path(path_), text);
}

void ResultStore::append(const CaseResult& finished) {
  if (journal_) write_all(journal_, journal_line(finished), journal_path(path_));
}

void ResultStore::finish(const Result& result) {
  if (journal_) {
    replace(path_, to_json(result));
    unlink(journal_path(path_).c_str());
    journal_ = {};
  } else {
    const Descriptor device = open_for_writing(path_, 0);
    if (!device) fail(path_);
    write_all(device, to_json(result), path_);
  }
}

}  // namespace portbench::results
