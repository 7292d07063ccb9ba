#include "portbench/results/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cstdio>

#include "portbench/bench/errors.hpp"
#include "portbench/results/result_file.hpp"

namespace portbench::results {

using bench::Descriptor;
namespace fs = std::filesystem;

void require_writable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored) || path.filename().empty()) fail_to_write(path, EISDIR);
  const fs::path place = fs::exists(path, ignored) ? path : follow_links(path).parent_path() / ".";
  if (access(place.c_str(), W_OK) != 0) fail_to_write(path);
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail_to_write(path, error.value());
}

void write_file(const fs::path& path, std::string_view text) {
  std::error_code ignored;
  if (!fs::exists(path, ignored) || fs::is_regular_file(path, ignored)) {
    replace(follow_links(path), text);
    return;
  }
  const Descriptor device = open_for_writing(path, 0);
  if (!device) fail_to_write(path);
  write_all(device, text, path);
}

void fail_to_write(const fs::path& path, int error) {
  throw bench::RunError(fmt::format("cannot write {}: {}; choose another place with --out",
                                    path.string(), std::generic_category().message(error)));
}

Descriptor open_for_writing(const fs::path& path, int flags) {
  return Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666));
}

void write_all(const Descriptor& file, std::string_view text, const fs::path& path) {
  while (!text.empty()) {
    const ssize_t written = write(file.get(), text.data(), text.size());
    if (written < 0 && errno != EINTR) fail_to_write(path);
    if (written > 0) text.remove_prefix(written);
  }
}

bool held_by_another_run(const Descriptor& file) {
  return flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

Descriptor replace(const fs::path& path, std::string_view text) {
  const fs::path partial = path.string() + ".partial";
  Descriptor file = open_for_writing(partial, O_CREAT | O_TRUNC | O_APPEND);
  if (!file || held_by_another_run(file)) fail_to_write(path);
  try {
    write_all(file, text, path);
    if (fsync(file.get()) != 0 || std::rename(partial.c_str(), path.c_str()) != 0)
      fail_to_write(path);
  } catch (...) {
    unlink(partial.c_str());
    throw;
  }
  return file;
}

}  // namespace portbench::results
