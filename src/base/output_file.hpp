#pragma once

#include <cerrno>
#include <filesystem>
#include <optional>
#include <string_view>

#include "portbench/base/descriptor.hpp"

// Writing users' files. A failure throws RunError.
namespace portbench::base {

/// A `comparison` is a verdict in JSON that `trend` reads, so only its own kind of command replaces
/// it.
enum class FileKind { result, comparison, verdict, specification, report };

/// Of a file that any release of portbench wrote, from the start of its text.
std::optional<FileKind> kind_of_file(std::string_view text);

/// For a refusal before the work, not after it. Throws UsageError if a file of another kind would
/// be replaced.
void require_writable(const std::filesystem::path& path, FileKind kind);

void make_folder(const std::filesystem::path& path);

/// True for a device, a pipe, and a file that this process has open as a stream, such as a log that
/// standard output is appended to. Those are never replaced.
bool is_written_in_place(const std::filesystem::path& path);

/// Gives false, with `errno` set, if a write fails or is interrupted.
bool write_whole(int descriptor, std::string_view text);

/// Whole or not at all, unless it is written in place. A file keeps its mode.
void write_file(const std::filesystem::path& path, std::string_view text);

// The steps that a journal shares.

[[noreturn]] void fail_to_write(const std::filesystem::path& path, int error = errno);
Descriptor open_for_writing(const std::filesystem::path& path, int flags);
void write_all(const Descriptor& file, std::string_view text, const std::filesystem::path& path);

/// Gives `to` the owner and mode of the file at `from`, if there is one.
void copy_access(const std::filesystem::path& from, const Descriptor& to);

/// Some cluster file systems have no locks, and there nothing can be told.
bool held_by_another_run(const Descriptor& file);

/// Puts `text` at `path` by a rename. The new file stays open and locked.
Descriptor replace(const std::filesystem::path& path, std::string_view text);

/// Where a symbolic link leads, even if nothing is there yet; any other path as it is.
std::filesystem::path follow_links(std::filesystem::path path);

}  // namespace portbench::base
