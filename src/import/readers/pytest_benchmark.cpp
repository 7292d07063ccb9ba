#include "portbench/import/json_fields.hpp"
#include "portbench/import/reader.hpp"

// What pytest-benchmark's --benchmark-json and --benchmark-autosave write.
namespace portbench::imports {
namespace {

CaseResult test_case(const Json& stats, const std::string& id) {
  CaseResult result{.spec = {.id = id}, .about = {.times_host = true}, .reason = "it has no time"};
  const std::optional<double> median = number_at(stats, "median");
  if (!(median >= 0)) return result;
  result.status = Status::unchecked;
  result.reason.clear();
  result.seconds = {.median = *median,
                    .best = std::clamp(number_at(stats, "min").value_or(*median), 0.0, *median),
                    .low = *median,
                    .high = *median,
                    .count = count_of<std::int64_t>(number_at(stats, "rounds"))};
  std::vector<double> samples;
  for (const Json& time : list_at(stats, "data")) {
    if (time.is_number() && time >= 0) samples.push_back(time.get<double>());
  }
  if (!samples.empty()) result.seconds = results::summarise({std::move(samples)});
  return result;
}

std::optional<Result> from_pytest(const Json& json) {
  if (!lists(json, "benchmarks", "stats")) return std::nullopt;
  Gathering gathering;
  gathering.result.run = {.started = text_at(json, "datetime"),
                          .commit = text_at(member_at(json, "commit_info"), "id"),
                          .tool = "pytest-benchmark"};
  if (gathering.result.run.commit == "unversioned") gathering.result.run.commit.clear();
  const Json& about = member_at(json, "machine_info");
  machine::Machine& machine = gathering.machine_of(text_at(about, "node"));
  machine.cpu.model = text_at(member_at(about, "cpu"), "brand_raw");
  machine.cpu.hardware_threads =
      count_of<int>(number_at(member_at(about, "cpu"), "count")).value_or(0);
  for (const Json& test : json["benchmarks"]) {
    const std::string name = text_at(test, test.contains("fullname") ? "fullname" : "name");
    if (name.empty()) throw base::UsageError("each of benchmarks should have a name");
    CaseResult each = test_case(member_at(test, "stats"), gathering.new_id(name));
    each.host = machine.host;
    gathering.add(std::move(each));
  }
  return std::move(gathering).finish();
}

}  // namespace

const Reader pytest_reader{"pytest-benchmark", {R"("machine_info")"}, from_pytest};

}  // namespace portbench::imports
