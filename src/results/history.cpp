#include "portbench/results/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "portbench/bench/errors.hpp"
#include "portbench/bench/input_file.hpp"
#include "portbench/bench/text.hpp"
#include "portbench/results/babelstream.hpp"
#include "portbench/results/codec.hpp"
#include "portbench/results/columns.hpp"
#include "portbench/results/import.hpp"
#include "portbench/results/result_file.hpp"

namespace portbench::results {
namespace {

using bench::UsageError;

/// A file that does not say when it ran has this time, until `read_history` orders it.
constexpr double undated = -1;

History history_of(const Result& result, const std::string& file) {
  const double time = read_time(result.run.started).value_or(undated);
  History history;
  if (!result.run.injected_fault.empty())
    history.notes.push_back(file + " was made with an injected fault");
  const std::vector<std::string> names = distinct_names(result.cases);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto& seconds = result.cases[i].seconds;
    if (result.cases[i].status == Status::wrong || result.cases[i].status == Status::error)
      history.series.push_back({.id = names[i], .is_seconds = true, .last_failure = time});
    if (!seconds || seconds->median <= 0) continue;
    const Point point{
        time, result.commit().empty() ? file : result.commit(), seconds->median,
        static_cast<double>(std::max<std::int64_t>(result.cases[i].spec.elements(), 1))};
    history.series.push_back({.id = names[i], .is_seconds = true, .points = {point}});
  }
  return history;
}

/// The candidate's side of what `gate` or `compare` wrote.
History history_of_verdicts(const Json& verdicts, const std::string& file) {
  const auto text = [](const Json& object, const char* key) {
    return object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : "";
  };
  const auto number = [](const Json& object, const char* key) {
    return object.contains(key) && object[key].is_number() ? object[key].get<double>() : 0;
  };
  const double time = read_time(text(verdicts, "started")).value_or(undated);
  const std::string commit = text(verdicts, "new_commit");
  History history;
  std::map<std::string, int> uses;
  for (const Json& each : verdicts["cases"]) ++uses[text(each, "id")];
  for (const Json& each : verdicts["cases"]) {
    Series series{.id = text(each, "id"), .is_seconds = number(each, "new_value") == 0};
    if (series.id.empty()) throw UsageError("each of cases should have an id");
    if (uses[series.id] > 1) series.id += fmt::format("/device={}", number(each, "device"));
    series.higher_is_better = each.value("higher_is_better", Json()) == true;
    const double value = number(each, series.is_seconds ? "new_seconds" : "new_value");
    if (value > 0) series.points = {{time, commit.empty() ? file : commit, value, 0}};
    if (text(each, "verdict") == "failed") series.last_failure = time;
    history.series.push_back(std::move(series));
  }
  return history;
}

History read_one(const std::filesystem::path& file, const HistoryColumns& given) {
  if (has_journal(file) || file.extension() == journal_extension)
    return history_of(import_result(file), file.string());
  const std::string text = bench::read_input(file, "history", max_result_bytes);
  return bench::at_place(file.string(), [&] {
    if (!looks_like_json(text) && !looks_like_babelstream(text) &&
        bench::lower_case(file.extension().string()) != ".json")
      return parse_history(text, given);
    if (looks_like_json(text) && text.find(R"("threshold")") != std::string::npos &&
        text.find(R"("portbench-result")") == std::string::npos) {
      const Json json = from_text(text);
      if (json.contains("threshold") && json.value("cases", Json()).is_array())
        return history_of_verdicts(json, file.string());
    }
    return history_of(parse_any_result(text), file.string());
  });
}

/// Puts the points of a file without a date in this place of the order. Gives whether it had none.
bool order_undated(History& history, double place) {
  bool any = false;
  for (Series& series : history.series) {
    if (series.last_failure == undated) series.last_failure = place;
    for (Point& point : series.points) {
      if (point.time != undated) continue;
      point.time = place;
      any = true;
    }
  }
  return any;
}

/// A folder's files come with their numbers in order, so that run9 is before run10.
std::vector<std::filesystem::path> files_in_order(const std::vector<std::string>& paths) {
  std::vector<std::filesystem::path> files;
  for (const std::string& path : paths) {
    std::vector<std::filesystem::path> found = files_at(path);
    std::ranges::sort(
        found, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
    std::ranges::move(found, std::back_inserter(files));
  }
  return files;
}

}  // namespace

History read_history(const std::vector<std::string>& paths, const HistoryColumns& given) {
  History all;
  std::map<std::string, std::size_t> places;
  std::set<std::tuple<std::size_t, double, std::string, double>> seen;  // a file may be given twice
  const std::vector<std::filesystem::path> files = files_in_order(paths);
  std::vector<std::string> without_date;
  for (const std::filesystem::path& file : files) {
    History one = read_one(file, given);
    if (order_undated(one, static_cast<double>(&file - files.data()))) without_date.push_back(file);
    all.notes.insert(all.notes.end(), one.notes.begin(), one.notes.end());
    decltype(seen) fresh;
    for (Series& series : one.series) {
      const auto [place, is_new] = places.emplace(series.id, all.series.size());
      if (is_new)
        all.series.push_back(
            {series.id, series.is_seconds, series.higher_is_better, series.is_count});
      Series& joined = all.series[place->second];
      joined.last_failure = std::max(joined.last_failure, series.last_failure);
      if (joined.points.empty())
        std::tie(joined.is_seconds, joined.higher_is_better) =
            std::tie(series.is_seconds, series.higher_is_better);
      for (Point& point : series.points) {
        const std::tuple key{place->second, point.time, point.commit, point.value};
        if (seen.contains(key)) continue;
        fresh.insert(key);
        joined.points.push_back(std::move(point));
      }
    }
    seen.merge(fresh);
  }
  if (seen.empty()) throw UsageError("these files hold no times");
  const auto is_dated = [&](const auto& point) {
    return std::get<1>(point) >= static_cast<double>(files.size());
  };
  if (!without_date.empty() && std::ranges::any_of(seen, is_dated))
    throw UsageError(without_date.front() +
                     " does not say when it ran, so it has no place among the files that do");
  if (!without_date.empty())
    all.notes.emplace_back(
        "the files do not say when they ran, so they are taken in the order of their names, oldest "
        "first");
  return all;
}

}  // namespace portbench::results
