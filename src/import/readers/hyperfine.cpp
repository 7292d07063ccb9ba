#include <fmt/format.h>

#include <map>

#include "portbench/import/readers/gathering.hpp"
#include "portbench/import/readers/json_fields.hpp"
#include "portbench/import/readers/json_tools.hpp"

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

}  // namespace

Result from_hyperfine(const Json& json) {
  Gathering gathering;
  gathering.result.run.tool = "hyperfine";
  gathering.result.run.started = text_at(member_at(json, "metadata"), "start_time");
  std::map<std::string, int> uses;
  for (const Json& command : list_at(json, "results")) {
    std::string name = text_at(command, "name");
    if (name.empty()) name = text_at(command, "command");
    if (name.empty()) throw base::UsageError("each of results should have a command");
    const int use = ++uses[name];
    gathering.add(command_case(command, use > 1 ? fmt::format("{} ({})", name, use) : name));
  }
  return std::move(gathering).finish();
}

}  // namespace portbench::imports
