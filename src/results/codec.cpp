#include "portbench/results/codec.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <utility>

#include "portbench/bench/errors.hpp"
#include "portbench/bench/input_file.hpp"
#include "portbench/bench/text.hpp"
#include "portbench/results/members.hpp"
#include "portbench/results/migration.hpp"

namespace portbench::results {
namespace codec {
namespace {

auto any_number_into(double& field) {
  return [&field](const Json& json) {
    require(json.is_number() || json.is_string(), "a number");
    field = json.is_string() ? std::strtod(json.get<std::string>().c_str(), nullptr)
                             : json.get<double>();
  };
}

}  // namespace

void get(const Json& json, Warning& warning) {
  Members{json}("code", warning.code)("message", warning.message);
}

void get(const Json& json, Versus& versus) {
  const Members members(json);
  members.need("ratio").need("low").need("high")("axis", versus.axis)("first", versus.first);
  members("ratio", versus.ratio)("low", versus.low)("high", versus.high);
  members("work_ratio", versus.work_ratio);
  require(versus.low > 0 && versus.work_ratio > 0, "ratios above 0");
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

}  // namespace codec

namespace {

using bench::UsageError;
using codec::any_number_into;
using codec::get;
using codec::Members;
using codec::require;

/// JSON has no NaN or infinity, and a wrong answer is often one of them.
Json any_number(double value) {
  return std::isfinite(value) ? Json(value) : Json(fmt::format("{}", value));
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
  if (about.probe) json["probe"] = name(about.probe, bench::probe_names);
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
  // A later release may know other probes.
  members.visit("probe", [&](const Json& json) {
    if (json.is_string() && bench::contains(bench::probe_names, json.get<std::string>()))
      name_into<bench::Probe>(about.probe, "probe", bench::probe_names)(json);
  });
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

Json encode(const Health& health) {
  using State = HealthFinding::State;
  Json findings = Json::array();
  for (const HealthFinding& finding : health.findings) {
    findings.push_back({{"device", finding.device},
                        {"topic", finding.topic},
                        {"state", finding_state_names[static_cast<std::size_t>(finding.state)]},
                        {"text", finding.text}});
  }
  const State gravest = health.gravest();
  const char* const unsound = gravest == State::not_checked ? "inconclusive" : "failed";
  return {{"burn_in_seconds", or_null(health.burn_in_seconds)},
          {"verdict", gravest == State::passed ? "passed" : unsound},
          {"findings", findings}};
}

void decode(const Json& json, Health& health) {
  Members{json}("burn_in_seconds", health.burn_in_seconds);
}

Json encode(const Plateau& plateau) {
  const CaseResult& typical = *plateau.typical;
  return {{"kernel", typical.spec.kernel},
          {"backend", typical.spec.backend},
          {"host", or_null(typical.host)},
          {"device", or_null(typical.spec.device)},
          {"threads", or_null(typical.spec.threads)},
          {"level", plateau.level},
          {"from_bytes", plateau.from_bytes},
          {"to_bytes", plateau.to_bytes},
          {"bytes_per_second", or_null(typical.bytes_per_second())},
          {"latency_seconds", or_null(typical.latency_seconds())}};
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
  if (!result.cache_level.empty()) json["cache_level"] = result.cache_level;
  if (result.latency_seconds()) json["latency_seconds"] = *result.latency_seconds();
  if (result.burn_in_seconds) json["burn_in_seconds"] = *result.burn_in_seconds;
  if (const std::optional<Versus>& vs = result.vs) {
    json["vs"] = {{"axis", vs->axis}, {"first", vs->first}, {"ratio", vs->ratio},
                  {"low", vs->low},   {"high", vs->high},   {"work_ratio", vs->work_ratio}};
  }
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
  members("library", result.library)("cache_level", result.cache_level);
  members("burn_in_seconds", result.burn_in_seconds)("vs", result.vs);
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
