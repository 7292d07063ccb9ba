#include "portbench/results/codec.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <utility>

#include "portbench/bench/errors.hpp"
#include "portbench/bench/input_file.hpp"
#include "portbench/bench/text.hpp"
#include "portbench/results/migration.hpp"

namespace portbench::results {
namespace {

using bench::UsageError;

/// JSON has no NaN or infinity, and a wrong answer is often one of them.
Json any_number(double value) {
  return std::isfinite(value) ? Json(value) : Json(fmt::format("{}", value));
}

void require(bool holds, const char* expected) {
  if (!holds) throw UsageError(std::string("expected ") + expected);
}

// Each `get` reads one value, strictly: no number wraps, and none is negative unless it may be.

void get(const Json& json, std::string& text) {
  require(json.is_string(), "a string");
  text = json.get<std::string>();
}

void get(const Json& json, bool& flag) {
  require(json.is_boolean(), "true or false");
  flag = json.get<bool>();
}

void get(const Json& json, double& number) {
  require(json.is_number() && json.get<double>() >= 0, "a number, not below 0");
  number = json.get<double>();
}

template <std::integral T>
void get(const Json& json, T& count) {
  // Tools that hold all numbers as doubles write 1000 back as 1000.0.
  const bool whole = json.is_number_float() && json.get<double>() >= 0 &&
                     json.get<double>() < 0x1p63 &&
                     json.get<double>() == std::floor(json.get<double>());
  const bool counts =
      json.is_number_unsigned() || (json.is_number_integer() && json.get<std::int64_t>() >= 0);
  require((counts || whole) && std::in_range<T>(json.get<std::uint64_t>()),
          "a whole number, not negative or too large");
  count = json.get<T>();
}

void get(const Json& json, Warning& warning);
void get(const Json& json, Timing& timing);
void get(const Json& json, machine::CacheLevel& cache);
void get(const Json& json, machine::Cpu& cpu);
void get(const Json& json, machine::Gpu& gpu);
void get(const Json& json, bench::Mismatch& mismatch);
void get(const Json& json, bench::Outcome& outcome) { decode(json, outcome); }

template <class T>
void get(const Json& json, std::map<std::string, T>& values);

template <class T>
void get(const Json& json, std::optional<T>& value) {
  get(json, value.emplace());
}

template <class T>
void get(const Json& json, std::vector<T>& values) {
  require(json.is_array(), "a list");
  for (const Json& item : json) get(item, values.emplace_back());
}

template <class T>
void get(const Json& json, std::map<std::string, T>& values) {
  require(json.is_object(), "an object");
  for (const auto& [key, item] : json.items()) get(item, values[key]);
}

/// The members of an object. One that is absent or null leaves its field as it is.
class Members {
 public:
  explicit Members(const Json& json) : json_(json) { require(json.is_object(), "an object"); }

  template <class Read>
  const Members& visit(const char* key, const Read& read) const {
    const auto found = json_.find(key);
    try {
      if (found != json_.end() && !found->is_null()) read(*found);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", key, error.what()));
    }
    return *this;
  }

  template <class T>
  const Members& operator()(const char* key, T& field) const {
    return visit(key, [&](const Json& json) { get(json, field); });
  }

  const Members& need(const char* key) const {
    if (!json_.contains(key) || json_[key].is_null())
      throw UsageError(fmt::format("{} is missing", key));
    return *this;
  }

 private:
  const Json& json_;
};

auto any_number_into(double& field) {
  return [&field](const Json& json) {
    require(json.is_number() || json.is_string(), "a number");
    field = json.is_string() ? std::strtod(json.get<std::string>().c_str(), nullptr)
                             : json.get<double>();
  };
}

void get(const Json& json, Warning& warning) {
  Members{json}("code", warning.code)("message", warning.message);
}

void get(const Json& json, Timing& timing) {
  Members{json}.need("median")("median", timing.median);
  timing.best = timing.low = timing.high = timing.median;
  Members{json}("best", timing.best)("low", timing.low)("high", timing.high)("samples",
                                                                             timing.samples);
  Members{json}("count", timing.count);
}

void get(const Json& json, bench::Mismatch& mismatch) {
  Members{json}("what", mismatch.what)
      .visit("index",
             [&](const Json& index) {
               require(index.is_number_integer(), "a whole number");
               mismatch.index = index.get<std::int64_t>();
             })
      .visit("expected", any_number_into(mismatch.expected))
      .visit("actual", any_number_into(mismatch.actual));
}

void get(const Json& json, machine::CacheLevel& cache) {
  Members{json}("level", cache.level)("bytes", cache.bytes)("count", cache.count);
}

void get(const Json& json, machine::Cpu& cpu) {
  const Members members(json);
  members("model", cpu.model)("architecture", cpu.architecture)("cores", cpu.cores);
  members("hardware_threads", cpu.hardware_threads)("numa_nodes", cpu.numa_nodes);
  members("quota_cores", cpu.quota_cores)("cache_bytes", cpu.cache_bytes)("caches", cpu.caches);
  members("memory_bytes", cpu.memory_bytes)("peak_bytes_per_second", cpu.peak_bytes_per_second);
  members("cache_levels", cpu.cache_levels)("sockets", cpu.sockets)("governor", cpu.governor);
  members("memory_limit_bytes", cpu.memory_limit_bytes)("huge_pages", cpu.huge_pages);
  members("instructions", cpu.instructions);
}

void get(const Json& json, machine::Gpu& gpu) {
  const Members members(json);
  members("index", gpu.index)("name", gpu.name)("uuid", gpu.uuid)("architecture", gpu.architecture);
  members("driver", gpu.driver)("multiprocessors", gpu.multiprocessors)("ecc", gpu.ecc);
  members("memory_bytes", gpu.memory_bytes)("cache_bytes", gpu.cache_bytes);
  members("peak_bytes_per_second", gpu.peak_bytes_per_second)("unavailable", gpu.obstacle);
  members("driver_release", gpu.driver_release)("power_limit_watts", gpu.power_limit_watts);
  members("core_hertz", gpu.core_hertz)("memory_hertz", gpu.memory_hertz)("mig", gpu.is_mig);
  members("f32_over_f64", gpu.f32_over_f64);
}

Json encode_gpu(const machine::Gpu& gpu) {
  return {{"index", gpu.index},
          {"name", gpu.name},
          {"uuid", gpu.uuid},
          {"architecture", gpu.architecture},
          {"driver", gpu.driver},
          {"multiprocessors", gpu.multiprocessors},
          {"memory_bytes", gpu.memory_bytes},
          {"cache_bytes", gpu.cache_bytes},
          {"ecc", gpu.ecc},
          {"mig", gpu.is_mig},
          {"f32_over_f64", or_null(gpu.f32_over_f64)},
          {"peak_bytes_per_second", or_null(gpu.peak_bytes_per_second)},
          {"driver_release", or_null(gpu.driver_release)},
          {"core_hertz", or_null(gpu.core_hertz)},
          {"memory_hertz", or_null(gpu.memory_hertz)},
          {"power_limit_watts", or_null(gpu.power_limit_watts)},
          {"unavailable", or_null(gpu.obstacle)}};
}

Json encode_timing(const Timing& timing) {
  Json json{{"median", timing.median},
            {"best", timing.best},
            {"low", timing.low},
            {"high", timing.high},
            {"samples", timing.samples}};
  if (timing.count) json["count"] = *timing.count;
  return json;
}

void add_description(Json& json, const bench::Description& about) {
  const auto name = [](const auto& value, const std::vector<std::string>& names) {
    return value ? Json(names[static_cast<std::size_t>(*value)]) : Json();
  };
  json["family"] = or_null(about.family);
  json["headline"] = or_null(about.headline);
  json["merit"] = name(about.merit, bench::merit_names);
  json["role"] = name(about.role, bench::role_names);
  json["default_impl"] = about.is_default_impl;
  json["timed"] = about.times_host ? "host" : "device";
  json["footprint_bytes"] = or_null(about.footprint_bytes);
  json["array_bytes"] = or_null(about.array_bytes);
  json["flops"] = or_null(about.flops);
}

/// Reads one of `names` as the enumerator in its place.
template <class Enum, class Field>
auto name_into(Field& field, const char* what, const std::vector<std::string>& names) {
  return [&field, what, &names](const Json& json) {
    std::string name;
    get(json, name);
    field = static_cast<Enum>(std::ranges::find(names, bench::choose(what, name, names)) -
                              names.begin());
  };
}

void read_description(const Members& members, bench::Description& about) {
  static const std::vector<std::string> processors{"device", "host"};
  members("family", about.family)("headline", about.headline);
  members.visit("merit", name_into<bench::Merit>(about.merit, "merit", bench::merit_names));
  members.visit("role", name_into<bench::ImplRole>(about.role, "role", bench::role_names));
  members.visit("timed", name_into<bool>(about.times_host, "processor", processors));
  members("default_impl", about.is_default_impl)("footprint_bytes", about.footprint_bytes);
  members("array_bytes", about.array_bytes)("flops", about.flops);
}

std::size_t length_of_non_number(std::string_view text) {
  const char first = text.front();
  if (first != '-' && first != 'N' && first != 'n' && first != 'I' && first != 'i') return 0;
  const std::size_t sign = first == '-' ? 1 : 0;
  for (const std::string_view word : {"NaN", "nan", "Infinity", "inf"}) {
    if (text.substr(sign).starts_with(word)) return sign + word.size();
  }
  return 0;
}

/// Counts are written as numbers, and everything else as text.
Json encode_params(const std::map<std::string, std::string>& params) {
  Json json = Json::object();
  for (const auto& [name, value] : params) {
    const auto count = static_cast<std::int64_t>(std::strtoll(value.c_str(), nullptr, 10));
    json[name] = std::to_string(count) == value ? Json(count) : Json(value);
  }
  return json;
}

}  // namespace

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json encode(const bench::Case& spec) {
  return {{"id", spec.id},
          {"kernel", spec.kernel},
          {"backend", or_null(spec.backend)},
          {"impl", or_null(spec.impl)},
          {"type", or_null(spec.type)},
          {"layout", or_null(spec.layout)},
          {"rank", or_null(spec.rank)},
          {"size", or_null(spec.size)},
          {"extents", spec.extents},
          {"traits", spec.traits},
          {"threads", or_null(spec.threads)},
          {"params", encode_params(spec.params)},
          {"cache", spec.cold_cache ? "cold" : "warm"},
          {"offsets", spec.offsets},
          {"values", spec.special_values ? "special" : "plain"},
          {"device", or_null(spec.device)},
          {"elements", spec.rank ? Json(spec.elements()) : Json()}};
}

void decode(const Json& json, bench::Case& spec) {
  const Members members(json);
  std::string cache;
  std::string values;
  members.need("id")("id", spec.id)("kernel", spec.kernel)("backend", spec.backend)("impl",
                                                                                    spec.impl);
  members("type", spec.type)("layout", spec.layout)("rank", spec.rank)("size", spec.size);
  members("extents", spec.extents)("traits", spec.traits)("threads", spec.threads);
  members("device", spec.device)("cache", cache)("offsets", spec.offsets)("values", values);
  members.visit("params", [&](const Json& params) {
    require(params.is_object(), "an object");
    for (const auto& [name, value] : params.items()) {
      spec.params[name] = value.is_string() ? value.get<std::string>() : to_text(value);
    }
  });
  members.visit("extents", [&](const Json&) { return spec.elements(); });  // refuses an overflow
  spec.cold_cache = cache == "cold";
  spec.special_values = values == "special";
}

Json encode(const bench::Outcome& outcome) {
  Json json{{"checked", outcome.checked},
            {"max_error", outcome.max_error},
            {"tolerance", outcome.tolerance}};
  if (!outcome.unchecked.empty()) json["unchecked"] = outcome.unchecked;
  if (const auto& mismatch = outcome.mismatch) {
    json["mismatch"] = {{"what", mismatch->what},
                        {"index", or_null(mismatch->index)},
                        {"expected", any_number(mismatch->expected)},
                        {"actual", any_number(mismatch->actual)}};
  }
  return json;
}

void decode(const Json& json, bench::Outcome& outcome) {
  outcome.max_error = HUGE_VAL;  // which is written as null
  Members{json}("checked", outcome.checked)("max_error", outcome.max_error)(
      "tolerance", outcome.tolerance)("mismatch", outcome.mismatch)("unchecked", outcome.unchecked);
}

Json encode(const Build& build) {
  return {{"version", build.version},
          {"commit", or_null(build.commit)},
          {"compilers", build.compilers},
          {"flags", build.flags},
          {"libraries", build.libraries}};
}

void decode(const Json& json, Build& build) {
  const Members members(json);
  members("version", build.version)("commit", build.commit);
  members("compilers", build.compilers)("flags", build.flags)("libraries", build.libraries);
}

Json encode(const machine::Machine& machine) {
  const machine::Cpu& cpu = machine.cpu;
  Json levels = Json::array();
  for (const machine::CacheLevel& cache : cpu.cache_levels)
    levels.push_back({{"level", cache.level}, {"bytes", cache.bytes}, {"count", cache.count}});
  Json gpus = Json::array();
  for (const machine::Gpu& gpu : machine.gpus) gpus.push_back(encode_gpu(gpu));
  return {{"label", machine.label},
          {"host", or_null(machine.host)},
          {"os", or_null(machine.os)},
          {"cpu",
           {{"model", or_null(cpu.model)},
            {"architecture", or_null(cpu.architecture)},
            {"cores", cpu.cores},
            {"hardware_threads", cpu.hardware_threads},
            {"numa_nodes", cpu.numa_nodes},
            {"quota_cores", or_null(cpu.quota_cores)},
            {"cache_bytes", or_null(cpu.cache_bytes)},
            {"caches", cpu.caches},
            {"cache_levels", levels},
            {"sockets", cpu.sockets},
            {"governor", or_null(cpu.governor)},
            {"huge_pages", or_null(cpu.huge_pages)},
            {"instructions", or_null(cpu.instructions)},
            {"memory_limit_bytes", or_null(cpu.memory_limit_bytes)},
            {"memory_bytes", cpu.memory_bytes},
            {"peak_bytes_per_second", or_null(cpu.peak_bytes_per_second)}}},
          {"gpus", gpus},
          {"gpus_unavailable", or_null(machine.gpu_obstacle)}};
}

void decode(const Json& json, machine::Machine& machine) {
  const Members members(json);
  members("label", machine.label)("host", machine.host)("os", machine.os)("cpu", machine.cpu);
  members("gpus", machine.gpus)("gpus_unavailable", machine.gpu_obstacle);
}

Json encode(const Run& run) {
  return {{"started", run.started},
          {"command", run.command},
          {"commit", or_null(run.commit)},
          {"tool", or_null(run.tool)},
          {"seed", run.seed},
          {"injected_fault", or_null(run.injected_fault)},
          {"environment", run.environment},
          {"together", run.together},
          {"mpi_ranks", or_null(run.mpi_ranks)},
          {"sweeps", run.sweeps}};
}

void decode(const Json& json, Run& run) {
  const Members members(json);
  members("together", run.together)("mpi_ranks", run.mpi_ranks)("commit", run.commit)("tool",
                                                                                      run.tool);
  members("started", run.started)("command", run.command)("seed", run.seed);
  members("injected_fault", run.injected_fault)("environment", run.environment)("sweeps",
                                                                                run.sweeps);
}

Json encode(const SelfTest& faults) {
  return {{"planted", faults.planted}, {"caught", faults.caught}};
}

void decode(const Json& json, SelfTest& faults) {
  Members{json}("planted", faults.planted)("caught", faults.caught);
}

void decode(const Json& json, std::vector<std::string>& texts) { get(json, texts); }

Json encode(const CaseResult& result) {
  Json warnings = Json::array();
  for (const Warning& warning : result.warnings) {
    warnings.push_back({{"code", warning.code}, {"message", warning.message}});
  }
  Json json = encode(result.spec);
  json["host"] = or_null(result.host);
  json["mpi_rank"] = or_null(result.mpi_rank);
  json["status"] = name_of(result.status);
  json["reason"] = or_null(result.reason);
  json["bytes"] = or_null(result.bytes);
  json["items"] = or_null(result.items);
  add_description(json, result.about);
  json["seconds"] = result.seconds ? encode_timing(*result.seconds) : Json();
  json["bytes_per_second"] = or_null(result.bytes_per_second());
  json["items_per_second"] = or_null(result.items_per_second());
  json["flops_per_second"] = or_null(result.flops_per_second());
  json["fraction_of_peak"] = or_null(result.fraction_of_peak);
  json["check"] = result.check ? encode(*result.check) : Json();
  json["binding"] = result.binding;
  json["metrics"] = result.metrics;
  json["warnings"] = warnings;
  if (!result.gpu_uuid.empty()) json["gpu_uuid"] = result.gpu_uuid;
  if (!result.injected_fault.empty()) json["injected_fault"] = result.injected_fault;
  if (!result.stands_for.empty()) json["stands_for"] = result.stands_for;
  if (result.is_device_assumed) json["device_assumed"] = true;
  if (!result.device_model.empty()) json["device_model"] = result.device_model;
  if (result.iterations) json["iterations"] = *result.iterations;
  if (!result.library.empty()) json["library"] = result.library;
  if (!result.repeat.empty()) json["repeat"] = result.repeat;
  return json;
}

void decode(const Json& json, CaseResult& result) {
  decode(json, result.spec);
  const Members members(json);
  members.need("status").visit("status", name_into<Status>(result.status, "status", status_names));
  members("host", result.host)("mpi_rank", result.mpi_rank)("reason", result.reason);
  members("bytes", result.bytes)("items", result.items)("seconds", result.seconds);
  members("fraction_of_peak", result.fraction_of_peak)("check", result.check);
  members("binding", result.binding)("warnings", result.warnings)("repeat", result.repeat);
  members("gpu_uuid", result.gpu_uuid)("injected_fault", result.injected_fault);
  members("stands_for", result.stands_for)("device_assumed", result.is_device_assumed);
  members("device_model", result.device_model)("iterations", result.iterations);
  members("library", result.library);
  read_description(members, result.about);
  members.visit("metrics", [&](const Json& metrics) {
    require(metrics.is_object(), "an object");
    for (const auto& [name, value] : metrics.items()) {
      if (!value.is_null()) any_number_into(result.metrics[name])(value);
    }
  });
  if (!json.contains("timed")) describe_first_release_case(result);
}

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json from_text(std::string_view text, const std::function<void(const Json&)>& take_case) {
  // The parser's own hook for the depth takes quadratic time on long lists.
  int depth = 0;
  bool in_string = false;
  std::string mended;  // a copy, from the first number that JSON lacks
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string) {
      i += c == '\\' ? 1 : 0;
    } else if (c == '}' || c == ']') {
      --depth;
    } else if ((c == '{' || c == '[') && ++depth > bench::max_nesting) {
      throw UsageError(fmt::format("nesting is over the limit of {} deep", bench::max_nesting));
    } else if (const std::size_t length = length_of_non_number(text.substr(i)); length > 0) {
      if (mended.empty()) mended = text;
      mended.replace(i, length, fmt::format("{:{}}", "{}", length));
      i += length - 1;
    }
  }
  try {
    if (!take_case) return Json::parse(mended.empty() ? text : mended);
    bool in_cases = false;
    return Json::parse(
        mended.empty() ? text : mended, [&](int level, Json::parse_event_t event, Json& parsed) {
          if (level == 1 && event == Json::parse_event_t::key) in_cases = parsed == "cases";
          const bool is_case = in_cases && level == 2 && event == Json::parse_event_t::object_end;
          if (is_case) take_case(parsed);
          return !is_case;
        });
  } catch (const Json::exception& error) {
    throw UsageError("cut short, or not JSON in UTF-8: " + bench::without_error_code(error.what()));
  }
}

}  // namespace portbench::results
