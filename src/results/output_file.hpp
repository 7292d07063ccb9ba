#pragma once

#include <cerrno>
#include <filesystem>
#include <string_view>

#include "portbench/bench/descriptor.hpp"

// Writing users' files. A failure throws RunError.
namespace portbench::results {

/// For a refusal before the work, not after it.
void require_writable(const std::filesystem::path& path);

void make_folder(const std::filesystem::path& path);

/// Whole or not at all; a device or a pipe is written in place.
void write_file(const std::filesystem::path& path, std::string_view text);

// The steps that a journal shares.

[[noreturn]] void fail_to_write(const std::filesystem::path& path, int error = errno);
bench::Descriptor open_for_writing(const std::filesystem::path& path, int flags);
void write_all(const bench::Descriptor& file, std::string_view text,
               const std::filesystem::path& path);

/// Some cluster file systems have no locks, and there nothing can be told.
bool held_by_another_run(const bench::Descriptor& file);

/// Puts `text` at `path` by a rename. The new file stays open and locked.
bench::Descriptor replace(const std::filesystem::path& path, std::string_view text);

}  // namespace portbench::results
