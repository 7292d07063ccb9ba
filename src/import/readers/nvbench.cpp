#include <map>

#include "portbench/base/text.hpp"
#include "portbench/import/json_fields.hpp"
#include "portbench/import/reader.hpp"

// What nvbench's --json writes. Before version 1 of that format, its lists were objects by name.
namespace portbench::imports {
namespace {

using Summaries = std::map<std::string, double>;

/// A 64-bit number is written as text.
std::optional<double> value_in(const Json& datum) {
  const std::optional<double> number = number_at(datum, "value");
  return number ? number : base::to_number(text_at(datum, "value"));
}

/// By tag, with those of a benchmark that times only the CPU under the usual ones.
Summaries summaries_of(const Json& state) {
  static const std::map<std::string, std::string> tags{
      {"Number of Samples (Cold)", "nv/cold/sample_size"},
      {"Average GPU Time (Cold)", "nv/cold/time/gpu/mean"},
      {"Average GPU Time (Batch)", "nv/batch/time/gpu/mean"},
      {"Element Throughput", "nv/cold/bw/item_rate"},
      {"Average Global Memory Throughput", "nv/cold/bw/global/bytes_per_second"}};
  Summaries values;
  for (const auto& [key, summary] : member_at(state, "summaries").items()) {
    const std::string name = summary.contains("tag") ? text_at(summary, "tag") : key;
    const std::string tag = tags.contains(name) ? tags.at(name) : name;
    std::optional<double> value = value_in(member_at(summary, "value"));
    for (const Json& datum : list_at(summary, "data")) {
      if (text_at(datum, "name") == "value") value = value_in(datum);
    }
    if (value > 0)
      values[base::replaced(base::replaced(tag, "nv/cpu_only/time/cpu", "nv/cold/time/gpu"),
                            "nv/cpu_only", "nv/cold")] = *value;
  }
  return values;
}

/// The GPU's time with a cold cache, or else that of a batch.
void add_times(const Summaries& values, CaseResult& result) {
  const std::string kind = values.contains("nv/cold/time/gpu/mean") ? "nv/cold/" : "nv/batch/";
  const auto at = [&](const char* tag) {
    const auto found = values.find(kind + tag);
    return found == values.end() ? std::nullopt : std::optional(found->second);
  };
  const std::optional<double> mean = at("time/gpu/mean");
  if (!mean) return;
  const double median = at("time/gpu/median").value_or(*mean);
  result.status = Status::unchecked;
  result.reason.clear();
  result.seconds = {.median = median,
                    .best = std::min(at("time/gpu/min").value_or(median), median),
                    .low = median,
                    .high = median,
                    .count = count_of<std::int64_t>(at("sample_size"))};
  if (const auto rate = at("bw/global/bytes_per_second"))
    result.bytes = count_of<std::int64_t>(*rate * *mean);
  if (const auto rate = at("bw/item_rate")) result.items = count_of<std::int64_t>(*rate * *mean);
  if (const auto share = at("bw/global/utilization"); share <= 1 && share)
    result.fraction_of_peak = *share * *mean / median;
}

/// A state's name is like "Device=0 T=F32 Elements=2^20", and a value may hold blanks.
CaseResult state_case(const std::string& benchmark, const std::string& name, const Json& state) {
  CaseResult result{
      .spec = {.id = benchmark, .kernel = benchmark, .backend = "cuda", .impl = "nvbench"},
      .about = {.is_default_impl = true},
      .reason = "it has no time"};
  bench::Case& spec = result.spec;
  std::string axis;
  for (const std::string& word : base::split(name, ' ')) {
    const std::size_t equals = word.find('=');
    if (word.empty() || word.starts_with("Device=")) continue;
    if (equals != std::string::npos) axis = base::lower_case(word.substr(0, equals));
    spec.id += (equals == std::string::npos ? " " : "/") + word;
    spec.params[axis] +=
        base::lower_case(equals == std::string::npos ? " " + word : word.substr(equals + 1));
  }
  spec.device = count_of<int>(number_at(state, "device"));
  result.about.times_host = !spec.device;
  if (flag_at(state, "is_skipped")) {
    result.reason = text_at(state, "skip_reason");
    // It records an exception as a skip.
    result.status = result.reason.starts_with("Unexpected error") ? Status::error : Status::skipped;
    return result;
  }
  add_times(summaries_of(state), result);
  return result;
}

machine::Gpu gpu_in(const Json& device) {
  const auto count = [&](const char* key) {
    return count_of<std::int64_t>(number_at(device, key)).value_or(0);
  };
  machine::Gpu gpu{.index = count_of<int>(number_at(device, "id")).value_or(0),
                   .name = text_at(device, "name"),
                   .multiprocessors = count_of<int>(number_at(device, "number_of_sms")).value_or(0),
                   .memory_bytes = count("global_memory_size"),
                   .cache_bytes = count("l2_cache_size"),
                   .ecc = flag_at(device, "ecc_state")};
  if (const auto peak = number_at(device, "global_memory_bus_bandwidth"); peak > 0)
    gpu.peak_bytes_per_second = peak;
  return gpu;
}

std::optional<Result> from_nvbench(const Json& json) {
  if (!lists(json, "benchmarks", "states")) return std::nullopt;
  Gathering gathering;
  gathering.result.run.tool = "nvbench";
  for (const Json& word : list_at(member_at(json, "meta"), "argv")) {
    if (word.is_string()) gathering.result.run.command.push_back(word.get<std::string>());
  }
  for (const Json& device : list_at(json, "devices")) gathering.add_gpu("", gpu_in(device));

  for (const Json& benchmark : list_at(json, "benchmarks")) {
    const std::string name = text_at(benchmark, "name");
    const Json& states = member_at(benchmark, "states");
    if (name.empty()) throw base::UsageError("each of benchmarks should have a name");
    if (states.empty()) gathering.leave_unread(0, excerpt(name) + " has no states");
    for (const auto& [key, state] : states.items()) {
      const std::string title =
          states.is_object() ? key
                             : text_at(state, state.contains("name") ? "name" : "description");
      CaseResult result = state_case(name, title, state);
      result.spec.id = gathering.new_id(result.spec.id, result.spec.device);
      gathering.add(std::move(result));
    }
  }
  return std::move(gathering).finish();
}

}  // namespace

const Reader nvbench_reader{"nvbench", {R"("benchmarks")"}, from_nvbench};

}  // namespace portbench::imports
