#pragma once

#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

#include "portbench/results/result.hpp"

// Results of any known kind: ours, Google Benchmark's JSON and BabelStream's text. All throw
// UsageError.
namespace portbench::results {

bool looks_like_json(std::string_view text);

Result parse_any_result(std::string_view text);

/// For a run of ours that was killed, it finds the journal.
Result import_result(const std::filesystem::path& path);

/// Whether naming its folder makes this file an input.
bool is_read_from_folders(const std::filesystem::path& file);

/// The path itself or, for a folder, the results in it, by name.
std::vector<std::filesystem::path> files_at(const std::filesystem::path& path);

/// Hands over each result in these files and folders, in order, with its file.
void import_each(const std::vector<std::string>& paths,
                 const std::function<void(Result, const std::filesystem::path&)>& take);

std::vector<Result> import_results(const std::filesystem::path& file_or_folder);

}  // namespace portbench::results
