#include "portbench/trend/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "portbench/base/errors.hpp"
#include "portbench/base/input_file.hpp"
#include "portbench/base/text.hpp"
#include "portbench/import/columns.hpp"
#include "portbench/import/import.hpp"
#include "portbench/import/programs.hpp"
#include "portbench/results/codec.hpp"

namespace portbench::trend {
namespace {

using base::UsageError;

/// A file that does not say when it ran has this time, until `read_history` orders it.
constexpr double undated = -1;

/// An iteration of Google Benchmark that outlasts its usual sample, or whose count is fixed, may be
/// of fixed length. A slowdown then shows only in its work.
double varying_work(const results::CaseResult& result) {
  const bool may_be_of_fixed_length =
      result.iterations &&
      (result.seconds->median >= 0.5 || result.spec.id.find("/iterations:") != std::string::npos);
  return may_be_of_fixed_length
             ? result.work(result.merit())
             : static_cast<double>(std::max<std::int64_t>(result.spec.elements(), 1));
}

History history_of(const results::Result& result, const std::string& file) {
  const double time = imports::read_time(result.run.started).value_or(undated);
  History history{.program = imports::program_of(result)};
  for (const std::string& part : result.unread)
    history.notes.push_back(base::join({file, "not read", part}, ": "));
  if (!result.complete) history.notes.push_back(file + " holds an incomplete run");
  if (!result.run.injected_fault.empty())
    history.notes.push_back(file + " was made with an injected fault");
  const std::vector<std::string> names = results::distinct_names(result.cases);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto& seconds = result.cases[i].seconds;
    if (result.cases[i].has_failed())
      history.series.push_back({.id = names[i], .is_seconds = true, .last_failure = time});
    if (!seconds || seconds->median <= 0) continue;
    const Point point{time, result.commit().empty() ? file : result.commit(), seconds->median,
                      varying_work(result.cases[i])};
    history.series.push_back({.id = names[i], .is_seconds = true, .points = {point}});
  }
  return history;
}

/// The candidate's side of what `gate` or `compare` wrote.
History history_of_verdicts(const base::Json& verdicts, const std::string& file) {
  const auto text = [](const base::Json& object, const char* key) {
    return object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : "";
  };
  const auto number = [](const base::Json& object, const char* key) {
    return object.contains(key) && object[key].is_number() ? object[key].get<double>() : 0;
  };
  const double time = imports::read_time(text(verdicts, "started")).value_or(undated);
  const std::string commit = text(verdicts, "new_commit");
  History history;
  std::map<std::string, int> uses;
  for (const base::Json& each : verdicts["cases"]) ++uses[text(each, "id")];
  for (const base::Json& each : verdicts["cases"]) {
    Series series{.id = text(each, "id"), .is_seconds = number(each, "new_value") == 0};
    if (series.id.empty()) throw UsageError("each of cases should have an id");
    if (uses[series.id] > 1) series.id += fmt::format("/device={}", number(each, "device"));
    series.higher_is_better = each.value("higher_is_better", base::Json()) == true;
    const double value = number(each, series.is_seconds ? "new_seconds" : "new_value");
    if (value > 0) series.points = {{time, commit.empty() ? file : commit, value, 0}};
    if (text(each, "verdict") == "failed") series.last_failure = time;
    history.series.push_back(std::move(series));
  }
  return history;
}

History read_one(const imports::Input& input, const HistoryColumns& given) {
  using Kind = imports::Input::Kind;
  const std::string file = input.file.string();
  if (input.kind == Kind::result) return history_of(input.result, file);
  const bool is_json = imports::looks_like_json(input.text);
  if (is_json && input.text.find(R"("threshold")") != std::string::npos) {
    const base::Json json = base::at_place(file, [&] { return base::from_text(input.text); });
    if (json.contains("threshold") && json.value("cases", base::Json()).is_array())
      return base::at_place(file, [&] { return history_of_verdicts(json, file); });
  }
  if (input.kind == Kind::harmless) return {};
  if (input.kind == Kind::unknown) return {.notes = {"not read: " + input.complaint()}};
  if (is_json || input.text.empty() || base::lower_case(input.file.extension().string()) == ".json")
    throw UsageError(input.complaint());
  return base::at_place(file, [&] { return parse_history(input.text, given); });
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

/// Puts the program before each name that two programs have. One that wrote a single file may be a
/// build of another, so it does not count.
void tell_series_apart(std::vector<History>& parts) {
  std::map<std::string, int> files;
  for (const History& part : parts) ++files[part.program];
  const auto counts = [&](const History& part) {
    return !part.program.empty() && files[part.program] > 1;
  };
  std::map<std::string, std::set<std::string>> owners;
  for (const History& part : parts) {
    for (const Series& series : part.series) {
      if (counts(part)) owners[series.id].insert(part.program);
    }
  }
  for (History& part : parts) {
    for (Series& series : part.series) {
      if (counts(part) && owners[series.id].size() > 1) series.id = part.program + "/" + series.id;
    }
  }
}

}  // namespace

History read_history(const std::vector<std::string>& paths, const HistoryColumns& given) {
  History all;
  std::map<std::string, std::size_t> places;
  std::set<std::tuple<std::size_t, double, std::string, double>> seen;  // a file may be given twice
  std::vector<History> files;
  std::vector<std::string> without_date;
  imports::import_each(paths, [&](const imports::Input& input) {
    History& one = files.emplace_back(read_one(input, given));
    if (order_undated(one, static_cast<double>(files.size() - 1)))
      without_date.push_back(input.file);
  });
  tell_series_apart(files);
  for (History& one : files) {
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
    one = {};
  }
  if (seen.empty())
    throw UsageError("these files hold no times" +
                     (all.notes.empty() ? "" : "; " + all.notes.front()));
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

}  // namespace portbench::trend
