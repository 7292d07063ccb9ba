#pragma once

#include <filesystem>

#include "portbench/base/json.hpp"
#include "portbench/results/result.hpp"

namespace portbench::results {

inline constexpr int format_version = 1;
inline constexpr std::int64_t max_result_bytes = std::int64_t{512} << 20U;

/// Adds a command's verdict to the header, for scripts. It is never read back.
using Annotate = std::function<void(base::Json&)>;

/// The result file's text. Each case takes one line, so that files diff and grep well.
std::string to_json(const Result& result, const Annotate& annotate = {});

/// The journal is a result without cases on its first line, then a case a line.
std::string journal_header(const Result& result);
std::string journal_line(const CaseResult& each);
inline constexpr const char* journal_extension = ".journal";
std::filesystem::path journal_path(const std::filesystem::path& result_file);

/// Whether a run towards this file has left the file or a journal.
bool has_result(const std::filesystem::path& path);
bool has_journal(const std::filesystem::path& path);

// These throw UsageError.
Result parse_result(std::string_view text);
/// A last line without its end was cut by a kill, and is left out.
Result parse_journal(std::string_view text);
/// Reads just this result file or journal.
Result read_result_file(const std::filesystem::path& path);
/// Reads the file or, if a run towards it was killed or is under way, that run's journal.
Result read_result(const std::filesystem::path& path);

}  // namespace portbench::results
