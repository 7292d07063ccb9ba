#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <set>

#include "portbench/import/json_fields.hpp"
#include "portbench/import/reader.hpp"

// What hyperfine's --export-json writes: lists of times before version 2, and then measurements.
namespace portbench::imports {
namespace {

CaseResult command_case(const Json& command, const std::string& id) {
  CaseResult result{.spec = {.id = id}, .about = {.times_host = true}, .reason = "it has no time"};
  std::vector<Json> times(list_at(command, "times").begin(), list_at(command, "times").end());
  std::vector<Json> codes(list_at(command, "exit_codes").begin(),
                          list_at(command, "exit_codes").end());
  for (const Json& measurement : list_at(command, "measurements")) {
    const Json& time = member_at(measurement, "time_wall_clock");
    if (text_at(time, "unit") != "second")
      throw base::UsageError("each of measurements should have a time_wall_clock in seconds");
    times.push_back(member_at(time, "value"));
    codes.push_back(member_at(measurement, "exit_code"));
  }
  const auto is_failure = [](const Json& code) { return code != 0; };
  if (const auto failed = std::ranges::find_if(codes, is_failure); failed != codes.end()) {
    result.reason =
        fmt::format("{} of {} runs failed, the first {}", std::ranges::count_if(codes, is_failure),
                    codes.size(),
                    failed->is_null() ? "by a signal" : "with exit code " + base::to_text(*failed));
    return result;
  }
  if (times.empty()) times = {member_at(command, command.contains("median") ? "median" : "mean")};
  std::vector<double> samples;
  for (const Json& time : times) {
    if (!time.is_number() || time < 0) return result;
    samples.push_back(time.get<double>());
  }
  result.status = Status::unchecked;
  result.reason.clear();
  // Its runs follow each other within seconds, so they show no more drift than one process does.
  result.seconds = results::summarise({std::move(samples)});
  return result;
}

std::string name_of_command(const Json& command) {
  std::string name = text_at(command, text_at(command, "name").empty() ? "command" : "name");
  if (name.empty()) throw base::UsageError("each of results should have a command");
  return name;
}

/// Commands of one name go by the parameters in which they differ.
std::optional<Result> from_hyperfine(const Json& json) {
  if (!lists(json, "results", "command")) return std::nullopt;
  Gathering gathering;
  gathering.result.run.tool = "hyperfine";
  gathering.result.run.started = text_at(member_at(json, "metadata"), "start_time");
  std::map<std::pair<std::string, std::string>, std::set<std::string>> values;
  for (const Json& command : json["results"]) {
    for (const auto& [key, value] : member_at(command, "parameters").items())
      values[{name_of_command(command), key}].insert(base::to_text(value));
  }
  for (const Json& command : json["results"]) {
    const std::string name = name_of_command(command);
    std::set<std::string> parameters;
    for (const auto& [key, value] : member_at(command, "parameters").items()) {
      const Json& plain = value.contains("value") ? value["value"] : value;
      if (values[{name, key}].size() > 1)
        parameters.insert(key + "=" +
                          (plain.is_string() ? plain.get<std::string>() : base::to_text(plain)));
    }
    gathering.add(command_case(
        command, gathering.new_id(parameters.empty() ? name
                                                     : fmt::format("{} ({})", name,
                                                                   fmt::join(parameters, ", ")))));
  }
  return std::move(gathering).finish();
}

}  // namespace

const Reader hyperfine_reader{"hyperfine", {R"("results")"}, from_hyperfine};

}  // namespace portbench::imports
