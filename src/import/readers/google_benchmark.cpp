#include "portbench/import/readers/google_benchmark.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "portbench/base/errors.hpp"
#include "portbench/base/input_file.hpp"
#include "portbench/base/text.hpp"
#include "portbench/import/json_fields.hpp"
#include "portbench/import/reader.hpp"

namespace portbench::imports {
namespace {

using base::UsageError;

std::optional<double> seconds_at(const Json& row, const char* key) {
  const base::Unit unit =
      base::unit_named(row.contains("time_unit") ? text_at(row, "time_unit") : "ns");
  if (unit.dimension != "s" || unit.factor > 1)
    throw UsageError("time_unit should be ns, us, ms or s");
  if (!text_at(row, key).empty())
    throw UsageError(std::string(key) + " should be a number, not text");
  const std::optional<double> time = number_at(row, key);
  return time >= 0 ? std::optional(*time * unit.factor) : std::nullopt;
}

/// The rows of one benchmark.
struct Benchmark {
  std::string name;
  std::vector<const Json*> repetitions;
  std::map<std::string, const Json*> aggregates;
};

/// Older files mark an aggregate only by a suffix. A name that merely ends in one has no sibling.
std::pair<std::string, std::string> name_and_aggregate(const Json& row,
                                                       const std::set<std::string>& names) {
  const std::string name = text_at(row, "name");
  const std::string type = text_at(row, "run_type");
  const std::size_t mark = name.rfind('_');
  if (type == "iteration" || mark == std::string::npos)
    return {name, type == "aggregate" ? "other" : ""};
  const std::string stem = name.substr(0, mark);
  const std::string suffix = name.substr(mark + 1);
  if (type == "aggregate") {
    const bool is_named = row.contains("run_name") && row.contains("aggregate_name");
    return is_named ? std::pair(text_at(row, "run_name"), text_at(row, "aggregate_name"))
                    : std::pair(stem, suffix);
  }
  static const std::vector<std::string> suffixes{"mean", "median", "stddev", "cv", "min", "max"};
  const bool is_aggregate = suffix == "BigO" || suffix == "RMS" ||
                            (base::contains(suffixes, suffix) && names.contains(stem + "_mean") &&
                             names.contains(stem + "_stddev"));
  return is_aggregate ? std::pair(stem, suffix) : std::pair(name, std::string());
}

/// Whether this row is of a second benchmark with the name of `earlier`. Repetitions are numbered,
/// or counted, or at least followed by their aggregates.
bool starts_another(const Json& row, const Benchmark& earlier, bool has_aggregates) {
  if (row.contains("repetition_index"))
    return number_at(row, "repetition_index") == 0 && !row.contains("family_index");
  if (row.contains("family_index") || number_at(row, "repetitions") > 1) return false;
  return !has_aggregates || !earlier.aggregates.empty();
}

std::vector<Benchmark> gather(const Json& rows) {
  if (!rows.is_array()) throw UsageError("benchmarks should be a list");
  std::set<std::string> names;
  for (const Json& row : rows) {
    if (!row.is_object() || text_at(row, "name").empty())
      throw UsageError("each of benchmarks should be an object with a name");
    if (!row.contains("run_type")) names.insert(text_at(row, "name"));
  }
  std::set<std::string> aggregated;
  for (const Json& row : rows) {
    if (const auto [name, aggregate] = name_and_aggregate(row, names); !aggregate.empty())
      aggregated.insert(name);
  }
  std::vector<Benchmark> benchmarks;
  std::map<std::tuple<std::string, std::optional<double>, std::optional<double>>, std::size_t>
      places;

  for (const Json& row : rows) {
    const auto [name, aggregate] = name_and_aggregate(row, names);
    if (aggregate == "BigO" || aggregate == "RMS") continue;
    auto [place, is_new] = places.try_emplace(
        {name, number_at(row, "family_index"), number_at(row, "per_family_instance_index")},
        benchmarks.size());
    if (!is_new && aggregate.empty() &&
        starts_another(row, benchmarks[place->second], aggregated.contains(name))) {
      place->second = benchmarks.size();
      is_new = true;
    }
    if (is_new) benchmarks.push_back({name});
    Benchmark& benchmark = benchmarks[place->second];
    if (aggregate.empty()) benchmark.repetitions.push_back(&row);
    if (!aggregate.empty()) benchmark.aggregates[aggregate] = &row;
  }
  return benchmarks;
}

/// Each is the median over the repetitions.
void add_counters(const std::vector<const Json*>& rows, CaseResult& result) {
  static const std::set<std::string, std::less<>> known{"family_index", "per_family_instance_index",
                                                        "repetitions",  "repetition_index",
                                                        "threads",      "real_time"};
  const bool by_real_time = result.spec.id.find("/real_time") != std::string::npos ||
                            result.spec.id.find("/manual_time") != std::string::npos;
  std::map<std::string, std::vector<double>> values;
  for (const Json* row : rows) {
    const double seconds = seconds_at(*row, by_real_time ? "real_time" : "cpu_time").value_or(0);
    for (const auto& [name, value] : row->items()) {
      if (!value.is_number() || known.contains(name)) continue;
      if (name == "cpu_time") {
        values[name].push_back(seconds_at(*row, "cpu_time").value_or(0));
        continue;
      }
      const bool is_work = name == "bytes_per_second" || name == "items_per_second";
      values[name].push_back(value.get<double>() * (is_work ? seconds : 1));
    }
  }
  for (auto& [name, each] : values)
    result.metrics[name] = results::summarise({std::move(each)}).median;
  const auto take = [&](const char* name) {
    const auto counter = result.metrics.extract(name);
    return counter ? count_of<std::int64_t>(counter.mapped()) : std::nullopt;
  };
  if (const auto cpu = result.metrics.extract("cpu_time"); cpu && cpu.mapped() > 0)
    result.cpu_seconds = cpu.mapped();
  result.bytes = take("bytes_per_second");
  result.items = take("items_per_second");
  result.iterations = take("iterations");
  if (const auto threads = number_at(*rows.front(), "threads"); threads > 1)
    result.spec.threads = count_of<int>(threads);
}

CaseResult case_of(const Benchmark& benchmark) {
  CaseResult result{
      .spec = {.id = benchmark.name}, .about = {.times_host = true}, .reason = "it has no time"};
  std::vector<const Json*> rows = benchmark.repetitions;
  for (const char* centre : {"median", "mean"}) {
    if (rows.empty() && benchmark.aggregates.contains(centre))
      rows = {benchmark.aggregates.at(centre)};
  }
  std::vector<double> samples;
  for (const Json* row : rows) {
    if (flag_at(*row, "error_occurred") || flag_at(*row, "skipped")) {
      result.status = flag_at(*row, "error_occurred") ? Status::error : Status::skipped;
      result.reason =
          text_at(*row, result.status == Status::error ? "error_message" : "skip_message");
      return result;
    }
    const std::optional<double> seconds = seconds_at(*row, "real_time");
    if (!seconds) return result;
    samples.push_back(*seconds);
  }
  if (samples.empty()) return result;
  result.status = Status::unchecked;
  result.reason.clear();
  result.seconds = results::summarise({std::move(samples)});
  add_counters(rows, result);
  return result;
}

/// Projects add it under names of their own, such as `GIT_COMMIT_HASH` or `git_sha`.
std::string commit_in(const Json& context) {
  static const std::vector<std::string> endings{"commit",    "commithash", "commitid",
                                                "commitsha", "revision",   "gitsha",
                                                "githash",   "gitrev",     "githubsha"};
  for (const std::string& ending : endings) {
    for (const auto& [key, value] : context.items()) {
      std::string name = base::lower_case(key);
      std::erase_if(name, [](char c) { return c < 'a' || c > 'z'; });
      if (value.is_string() && name.ends_with(ending)) return value.get<std::string>();
    }
  }
  return text_at(context, "sha");
}

void read_context(const Json& context, Result& result) {
  machine::Machine& machine = result.machine;
  machine.label = machine.host = text_at(context, "host_name");
  machine.cpu.hardware_threads = count_of<int>(number_at(context, "num_cpus")).value_or(0);
  for (const Json& cache : context.value("caches", Json::array())) {
    const auto bytes = count_of<std::int64_t>(number_at(cache, "size"));
    if (bytes > machine.cpu.cache_bytes) machine.cpu.cache_bytes = bytes;
  }
  result.run.started = text_at(context, "date");
  if (context.contains("executable")) result.run.command = {text_at(context, "executable")};
  result.run.commit = commit_in(context);
  if (context.contains("library_build_type"))
    result.build.flags["library"] = text_at(context, "library_build_type");
  if (context.contains("library_version"))
    result.build.libraries[std::string(google_benchmark_tool)] =
        text_at(context, "library_version");
  result.run.injected_fault = text_at(context, "injected_fault");
  result.complete = member_at(context, "complete") != false;
  if (const auto failed = number_at(context, "failed_cases"); failed > 0)
    result.unread.push_back(fmt::format("its export left out {:g} cases that failed", *failed));
}

Json context_of(const Result& result) {
  const machine::Cpu& cpu = result.machine.cpu;
  Json context{
      {"date", result.run.started},
      {"host_name", result.machine.label},
      {"executable", result.run.command.empty() ? "portbench" : result.run.command.front()},
      {"num_cpus", cpu.hardware_threads},
      {"caches", Json::array()}};
  if (!result.commit().empty()) context["commit"] = result.commit();
  if (!result.run.injected_fault.empty()) context["injected_fault"] = result.run.injected_fault;
  if (!result.complete) context["complete"] = false;
  const auto failed = std::ranges::count_if(result.cases, &CaseResult::has_failed);
  if (failed > 0) context["failed_cases"] = failed;
  return context;
}

/// Version 1.9.0 stopped dividing the real time by the threads.
bool sums_threads(const std::string& version) {
  const std::vector<std::string> parts =
      base::split(version.substr(version.starts_with('v') ? 1 : 0), '.');
  return parts.size() > 1 && std::pair(base::to_number(parts[0]), base::to_number(parts[1])) >=
                                 std::pair(std::optional(1.0), std::optional(9.0));
}

/// A case for each benchmark, whose samples are the repetitions' real times.
std::optional<Result> from_google_benchmark(const Json& json) {
  if (!json.contains("benchmarks")) return std::nullopt;
  Gathering gathering;
  Result& result = gathering.result;
  result.run.tool = google_benchmark_tool;
  if (const Json context = json.value("context", Json()); context.is_object())
    read_context(context, result);
  for (const Benchmark& benchmark : gather(json["benchmarks"])) {
    CaseResult each = base::at_place(benchmark.name, [&] { return case_of(benchmark); });
    each.spec.id = gathering.new_id(benchmark.name);
    each.host = result.machine.host;
    each.library = text_at(member_at(json, "context"), "library_version");
    if (sums_threads(each.library)) each.summed_threads = each.spec.threads;
    gathering.add(std::move(each));
  }
  gathering.machine_of(result.machine.host) = result.machine;
  return std::move(gathering).finish();
}

}  // namespace

const Reader google_benchmark_reader{
    "Google Benchmark", {R"("context")", R"("benchmarks")"}, from_google_benchmark};

std::string to_google_benchmark(const Result& result, bool row_for_each_sample) {
  const std::vector<std::string> names = results::distinct_names(result.cases);
  Json rows = Json::array();
  for (std::size_t index = 0; index < names.size(); ++index) {
    const CaseResult& each = result.cases[index];
    if (!each.seconds) continue;
    std::vector<double> times;
    for (const auto& process : each.seconds->samples)
      times.insert(times.end(), process.begin(), process.end());
    if (!row_for_each_sample || times.empty()) times = {each.seconds->median};
    for (std::size_t k = 0; k < times.size(); ++k) {
      Json row{{"name", names[index]},
               {"family_index", index},
               {"per_family_instance_index", 0},
               {"run_name", names[index]},
               {"run_type", "iteration"},
               {"repetitions", times.size()},
               {"repetition_index", k},
               {"threads", each.spec.threads.value_or(1)},
               {"iterations", 1},
               {"real_time", times[k] * 1e9},
               {"cpu_time", times[k] * 1e9},
               {"time_unit", "ns"}};
      if (each.bytes > 0 && times[k] > 0)
        row["bytes_per_second"] = static_cast<double>(*each.bytes) / times[k];
      if (each.items > 0 && times[k] > 0)
        row["items_per_second"] = static_cast<double>(*each.items) / times[k];
      rows.push_back(std::move(row));
    }
  }
  return base::to_text({{"context", context_of(result)}, {"benchmarks", std::move(rows)}}, 2) +
         "\n";
}

}  // namespace portbench::imports
