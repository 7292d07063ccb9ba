#include "portbench/results/import.hpp"

#include <future>
#include <nlohmann/json.hpp>
#include <set>

#include "portbench/bench/errors.hpp"
#include "portbench/bench/input_file.hpp"
#include "portbench/bench/text.hpp"
#include "portbench/results/babelstream.hpp"
#include "portbench/results/google_benchmark.hpp"
#include "portbench/results/result_file.hpp"

namespace portbench::results {

namespace fs = std::filesystem;

namespace {

bool is_text(const std::string& extension) {
  return extension == ".txt" || extension == ".out" || extension == ".log";
}

/// A folder of results may hold notes and logs too.
bool holds_babelstream(const fs::path& file) {
  return looks_like_babelstream(bench::read_input(file, "result file", max_result_bytes));
}

}  // namespace

bool looks_like_json(std::string_view text) {
  const std::size_t first = text.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  return first != std::string_view::npos && text[first] == '{';
}

Result parse_any_result(std::string_view text) {
  if (!looks_like_json(text)) {
    if (bench::trim(bench::utf8_text(text)).empty()) throw bench::UsageError("the file is empty");
    if (looks_like_babelstream(text)) return from_babelstream(text);
    throw bench::UsageError(
        "it is not a portbench result, Google Benchmark's JSON or BabelStream's output");
  }
  if (text.find(R"("portbench-result")") != std::string_view::npos) return parse_result(text);
  const Json json = from_text(text);
  return json.contains("benchmarks") ? from_google_benchmark(json) : parse_result(text);
}

Result import_result(const fs::path& path) {
  if (has_journal(path) || path.extension() == journal_extension) return read_result(path);
  const std::string text = bench::read_input(path, "result file", max_result_bytes);
  return bench::at_place(path.string(), [&] { return parse_any_result(text); });
}

bool is_read_from_folders(const fs::path& file) {
  const std::string extension = bench::lower_case(file.extension().string());
  return !file.filename().string().starts_with('.') &&
         (extension == ".json" || (is_text(extension) && holds_babelstream(file)));
}

std::vector<fs::path> files_at(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return {path};
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    fs::path file = entry.path();
    if (file.extension() == journal_extension && has_journal(path / file.stem()))
      file.replace_extension();
    if (is_read_from_folders(file)) files.insert(file);
  }
  if (error)
    throw bench::UsageError("cannot read the folder " + path.string() + ": " + error.message());
  if (files.empty()) throw bench::UsageError("the folder " + path.string() + " holds no results");
  return {files.begin(), files.end()};
}

void import_each(const std::vector<std::string>& paths,
                 const std::function<void(Result, const fs::path&)>& take) {
  // Parsing is most of a fleet's time. Each file's text is in memory meanwhile.
  constexpr std::size_t files_read_at_once = 4;
  std::vector<fs::path> files;
  for (const std::string& path : paths)
    std::ranges::move(files_at(path), std::back_inserter(files));
  std::vector<std::future<Result>> runs;
  for (std::size_t n = 0; n < files.size(); ++n) {
    while (runs.size() < std::min(n + files_read_at_once, files.size()))
      runs.push_back(std::async(std::launch::async, import_result, files[runs.size()]));
    take(runs[n].get(), files[n]);
  }
}

std::vector<Result> import_results(const fs::path& file_or_folder) {
  std::vector<Result> results;
  import_each({file_or_folder},
              [&](Result run, const fs::path&) { results.push_back(std::move(run)); });
  return results;
}

}  // namespace portbench::results
