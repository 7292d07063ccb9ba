#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "portbench/base/statistics.hpp"
#include "portbench/base/text.hpp"
#include "portbench/import/file_names.hpp"
#include "portbench/results/lists.hpp"
#include "portbench/trend/history.hpp"

namespace portbench::trend {
namespace {

/// Files of one run lie closer together than this.
constexpr double longest_pause_seconds = 2 * 3600;

/// Puts the program before each name that two programs have. One that wrote a single file may be a
/// build of another, so it does not count.
void join_programs(History& history) {
  std::map<std::string, std::set<std::string>> owners;
  for (const Series& series : history.series) {
    if (!series.program.empty() && series.points.size() > 1)
      owners[series.id].insert(series.program);
  }
  History joined;
  for (Series& series : history.series) {
    const std::vector<Point> points = std::exchange(series.points, {});
    const std::string program = std::exchange(series.program, {});
    if (series.title.empty()) series.title = series.id;
    if (owners[series.id].size() > 1 && owners[series.id].contains(program)) {
      series.id.insert(0, program + "/");
      series.title.insert(0, program + "/");
    }
    if (!points.empty())
      std::ranges::copy(points, std::back_inserter(joined.series_like(series).points));
  }
  history.series = std::move(joined.series);
  history.by_key.clear();
}

/// Oldest first. A file that is given twice counts once.
void sort_by_time(std::vector<Point>& points) {
  std::ranges::stable_sort(points, {}, [](const Point& point) { return point.when->time; });
  std::map<std::tuple<double, std::string_view, std::string_view, double>, std::size_t> sources;
  std::erase_if(points, [&](const Point& point) {
    const Occasion& when = *point.when;
    return sources.try_emplace({when.time, when.commit, when.host, point.value}, when.source)
               .first->second != when.source;
  });
}

/// The words of a variant that some other lacks.
std::string own_words(const std::string& variant, const std::map<std::string, std::size_t>& all) {
  std::vector<std::string> words = base::split(variant, ' ');
  std::erase_if(words, [&](const std::string& word) {
    return std::ranges::all_of(all, [&](const auto& other) {
      return base::contains(base::split(other.first, ' '), word);
    });
  });
  return base::join(words, "-");
}

using Variants = std::map<std::pair<std::string_view, imports::Counting>, std::string>;

/// Of the points, each of which has one of `variants`. Empty unless they keep taking turns, as
/// those of a CI matrix do. Rare ones, such as the branches of pull requests, have no name.
std::map<std::string, std::string> names_of_variants(const std::vector<Point>& points,
                                                     const std::vector<std::string>& variants) {
  std::map<std::string, std::size_t> counts;
  std::set<std::pair<std::string_view, std::string_view>> places;
  std::set<std::string_view> hosts;
  std::size_t turns = 0;
  std::size_t together = 0;
  std::size_t most = 0;
  for (std::size_t k = 0; k < points.size(); ++k) {
    most = std::max(most, ++counts[variants[k]]);
    places.emplace(variants[k], *hosts.insert(points[k].when->host).first);
    if (k == 0 || variants[k] == variants[k - 1]) continue;
    ++turns;
    together += points[k].when->time - points[k - 1].when->time < longest_pause_seconds ? 1 : 0;
  }
  const auto is_frequent = [&](const auto& each) { return 4 * each.second > most; };
  const auto frequent = static_cast<std::size_t>(std::ranges::count_if(counts, is_frequent));
  const std::size_t needed = 3 * together > turns ? 3 : 5;
  const bool name_the_hosts = places.size() == counts.size() && hosts.size() == counts.size();
  std::map<std::string, std::string> names;
  if (name_the_hosts || turns <= 2 * frequent || most < needed || points.size() < needed * frequent)
    return names;
  for (const auto& each : counts) {
    if (is_frequent(each)) names[each.first] = own_words(each.first, counts);
  }
  return names;
}

std::vector<Series> by_variant(Series series, Variants& known) {
  using enum imports::Counting;
  for (const imports::Counting counting :
       {nothing, lone_numbers, last_number, first_number, all_digits}) {
    const std::vector<std::string> variants =
        results::mapped(series.points, [&](const Point& point) {
          const auto [entry, is_new] = known.try_emplace({point.when->origin, counting});
          if (is_new) entry->second = imports::variant_in_name(point.when->origin, counting);
          return entry->second;
        });
    const std::map<std::string, std::string> names = names_of_variants(series.points, variants);
    if (names.empty()) continue;
    std::map<std::string, Series> parts;
    for (std::size_t k = 0; Point& point : std::exchange(series.points, {})) {
      const auto named = names.find(variants[k++]);
      Series& part =
          parts.try_emplace(named == names.end() ? "" : named->first, series).first->second;
      if (named != names.end()) part.variant = named->second;
      part.points.push_back(std::move(point));
    }
    return results::mapped(parts, [](const auto& part) { return part.second; });
  }
  return {std::move(series)};
}

/// Tells whether an occasion only repeats an earlier one of its series. They come oldest first.
auto test_for_repeats(const std::vector<Occasion*>& occasions) {
  const bool commits_vary = std::ranges::any_of(
      occasions, [&](const Occasion* each) { return each->commit != occasions.front()->commit; });
  // Where the clock shows many long pauses, what lies minutes apart is a repetition.
  std::size_t pauses = 0;
  for (std::size_t k = 1; k < occasions.size(); ++k)
    pauses += occasions[k]->time - occasions[k - 1]->time > 3 * longest_pause_seconds ? 1 : 0;
  return [=](const Occasion& a, const Occasion& b) {
    const double burst =
        commits_vary && !a.commit.empty() ? longest_pause_seconds : (pauses > 3 ? 600 : 0);
    return a.commit == b.commit &&
           (a.time == b.time || (!a.date().empty() && b.time - a.time < burst));
  };
}

/// A run, such as one night's, may have a file for each host or program, and repetitions. The next
/// run starts after a pause, or when a series comes again.
void count_runs(History& history) {
  std::vector<Occasion*> occasions;
  occasions.reserve(history.occasions.size());
  for (Occasion& each : history.occasions) occasions.push_back(&each);
  std::ranges::stable_sort(occasions, {}, &Occasion::time);
  const auto repeats = test_for_repeats(occasions);
  std::vector<double> periods;
  std::unordered_map<const Occasion*, std::vector<const Occasion*>> follows;
  for (const Series& series : history.series) {
    std::map<std::string_view, const Occasion*> latest;
    for (const Occasion* previous = nullptr; const Point& point : series.points) {
      const Occasion* const own = std::exchange(latest[point.when->host], point.when);
      const bool is_again = own != nullptr && !repeats(*own, *point.when);
      if (is_again) periods.push_back(point.when->time - own->time);
      if (is_again) follows[point.when].push_back(own);
      if (previous != nullptr && previous->commit != point.when->commit)
        follows[point.when].push_back(previous);
      previous = point.when;
    }
  }
  const double pause =
      periods.empty() ? 0 : std::min(base::median(periods) / 2, longest_pause_seconds);
  std::size_t run = 0;  // `age` holds the run's number at first
  for (const Occasion* previous = nullptr; Occasion* each : occasions) {
    const bool is_late = previous == nullptr || (each->time - previous->time > pause &&
                                                 (pause > 0 || each->host != previous->host));
    const auto is_in_run = [&](const Occasion* earlier) { return earlier->age == run; };
    if (is_late || std::ranges::any_of(follows[each], is_in_run)) ++run;
    each->age = run;
    previous = each;
  }
  for (Occasion* each : occasions) each->age = run - each->age;
}

/// Hosts that run side by side, or take many turns, are machines of their own. Those that come and
/// go, as a CI service's do, stand for their hardware together.
std::vector<Series> by_host(Series series) {
  std::map<std::string_view, std::size_t> counts;
  std::size_t turns = 0;
  bool are_side_by_side = false;
  for (const Occasion* previous = nullptr; const Point& point : series.points) {
    ++counts[point.when->host];
    const bool is_other = previous != nullptr && previous->host != point.when->host;
    turns += is_other ? 1 : 0;
    are_side_by_side = are_side_by_side || (is_other && previous->age == point.when->age);
    previous = point.when;
  }
  const bool are_apart = counts.size() == 1 || are_side_by_side ||
                         (turns > 2 * counts.size() && series.points.size() >= 5 * counts.size());
  std::vector<Series> all;
  std::map<std::string, std::size_t> places;
  for (Point& point : std::exchange(series.points, {})) {
    series.host = are_apart && counts[point.when->host] > 1 ? point.when->host : "";
    const auto [place, is_new] = places.try_emplace(series.host, all.size());
    if (is_new) all.push_back(series);
    all[place->second].points.push_back(std::move(point));
  }
  return all;
}

/// Where git does not give the order, a commit stands where it was first measured.
void sort_by_commit(std::vector<Point>& points, const std::map<std::string, std::size_t>& known) {
  std::map<std::string_view, std::size_t> firsts;
  std::vector<std::size_t> ages;
  for (Point& point : points) {
    const std::string& commit = point.when->commit;
    point.age =
        commit.empty() ? ages.size() : firsts.try_emplace(commit, ages.size()).first->second;
    if (!known.empty()) point.age = known.at(commit);
    ages.push_back(point.when->age);
  }
  std::ranges::stable_sort(points, {}, &Point::age);
  for (std::size_t k = 0; k < points.size(); ++k) points[k].age = ages[k];
}

/// Turns ratios into multiples of the first base. A base that no verdict has measured stands where
/// the last candidate stood.
void chain(std::vector<Point>& points) {
  std::map<std::string, double> levels;
  double latest = 1;
  for (Point& point : points) {
    if (!point.failure.empty()) continue;
    const std::string& base = point.when->base_commit;
    point.value *= base.empty() || base == point.when->commit
                       ? latest
                       : levels.try_emplace(base, latest).first->second;
    levels[point.when->commit] = latest = point.value = std::clamp(point.value, 1e-100, 1e100);
  }
  points.insert(points.begin(), {points.front().when, 1, "", 0, points.front().age});
}

}  // namespace

void arrange(History& history, const std::map<std::string, std::size_t>& places_of_commits) {
  join_programs(history);
  Variants variants;
  for (Series& whole : std::exchange(history.series, {})) {
    sort_by_time(whole.points);
    std::ranges::move(by_variant(std::move(whole), variants), std::back_inserter(history.series));
  }
  count_runs(history);
  for (Series& whole : std::exchange(history.series, {})) {
    for (Series& series : by_host(std::move(whole))) {
      sort_by_commit(series.points, places_of_commits);
      if (series.is_paired) chain(series.points);
      history.series.push_back(std::move(series));
    }
  }
}

}  // namespace portbench::trend
