#include "portbench/results/codec.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <utility>

#include "portbench/base/errors.hpp"
#include "portbench/base/input_file.hpp"
#include "portbench/base/text.hpp"
#include "portbench/results/members.hpp"
#include "portbench/results/migration.hpp"

namespace portbench::results {
namespace codec {
namespace {

auto any_number_into(double& field) {
  return [&field](const base::Json& json) {
    require(json.is_number() || json.is_string(), "a number");
    field = json.is_string() ? std::strtod(json.get<std::string>().c_str(), nullptr)
                             : json.get<double>();
  };
}

}  // namespace

void get(const base::Json& json, Warning& warning) {
  Members{json}("code", warning.code)("message", warning.message);
}

void get(const base::Json& json, Versus& versus) {
  const Members members(json);
  members.need("ratio").need("low").need("high")("axis", versus.axis)("first", versus.first);
  members("ratio", versus.ratio)("low", versus.low)("high", versus.high);
  members("work_ratio", versus.work_ratio);
  require(versus.low > 0 && versus.work_ratio > 0, "ratios above 0");
}

void get(const base::Json& json, Timing& timing) {
  Members{json}.need("median")("median", timing.median);
  timing.best = timing.low = timing.high = timing.median;
  Members{json}("best", timing.best)("low", timing.low)("high", timing.high)("samples",
                                                                             timing.samples);
  Members{json}("count", timing.count);
}

void get(const base::Json& json, bench::Mismatch& mismatch) {
  Members{json}("what", mismatch.what)
      .visit("index",
             [&](const base::Json& index) {
               require(index.is_number_integer(), "a whole number");
               mismatch.index = index.get<std::int64_t>();
             })
      .visit("expected", any_number_into(mismatch.expected))
      .visit("actual", any_number_into(mismatch.actual));
}

}  // namespace codec

namespace {

using base::UsageError;
using codec::any_number_into;
using codec::get;
using codec::Members;
using codec::require;

/// JSON has no NaN or infinity, and a wrong answer is often one of them.
base::Json any_number(double value) {
  return std::isfinite(value) ? base::Json(value) : base::Json(fmt::format("{}", value));
}

base::Json encode_timing(const Timing& timing) {
  base::Json json{{"median", timing.median},
                  {"best", timing.best},
                  {"low", timing.low},
                  {"high", timing.high},
                  {"samples", timing.samples}};
  if (timing.count) json["count"] = *timing.count;
  return json;
}

void add_description(base::Json& json, const bench::Description& about) {
  const auto name = [](const auto& value, const std::vector<std::string>& names) {
    return value ? base::Json(names[static_cast<std::size_t>(*value)]) : base::Json();
  };
  json["family"] = base::or_null(about.family);
  json["headline"] = base::or_null(about.headline);
  json["merit"] = name(about.merit, bench::merit_names);
  json["role"] = name(about.role, bench::role_names);
  json["default_impl"] = about.is_default_impl;
  json["timed"] = about.times_host ? "host" : "device";
  json["footprint_bytes"] = base::or_null(about.footprint_bytes);
  json["array_bytes"] = base::or_null(about.array_bytes);
  json["flops"] = base::or_null(about.flops);
  if (about.probe) json["probe"] = name(about.probe, bench::probe_names);
}

/// Reads one of `names` as the enumerator in its place.
template <class Enum, class imports::Field>
auto name_into(imports::Field& field, const char* what, const std::vector<std::string>& names) {
  return [&field, what, &names](const base::Json& json) {
    std::string name;
    get(json, name);
    field = static_cast<Enum>(std::ranges::find(names, base::choose(what, name, names)) -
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
  members.visit("probe", [&](const base::Json& json) {
    if (json.is_string() && base::contains(bench::probe_names, json.get<std::string>()))
      name_into<bench::Probe>(about.probe, "probe", bench::probe_names)(json);
  });
}

/// Counts are written as numbers, and everything else as text.
base::Json encode_params(const std::map<std::string, std::string>& params) {
  base::Json json = base::Json::object();
  for (const auto& [name, value] : params) {
    const auto count = static_cast<std::int64_t>(std::strtoll(value.c_str(), nullptr, 10));
    json[name] = std::to_string(count) == value ? base::Json(count) : base::Json(value);
  }
  return json;
}

}  // namespace

base::Json encode(const bench::Case& spec) {
  return {{"id", spec.id},
          {"kernel", spec.kernel},
          {"backend", base::or_null(spec.backend)},
          {"impl", base::or_null(spec.impl)},
          {"type", base::or_null(spec.type)},
          {"layout", base::or_null(spec.layout)},
          {"rank", base::or_null(spec.rank)},
          {"size", base::or_null(spec.size)},
          {"extents", spec.extents},
          {"traits", spec.traits},
          {"threads", base::or_null(spec.threads)},
          {"params", encode_params(spec.params)},
          {"cache", spec.cold_cache ? "cold" : "warm"},
          {"offsets", spec.offsets},
          {"values", spec.special_values ? "special" : "plain"},
          {"device", base::or_null(spec.device)},
          {"elements", spec.rank ? base::Json(spec.elements()) : base::Json()}};
}

void decode(const base::Json& json, bench::Case& spec) {
  const Members members(json);
  std::string cache;
  std::string values;
  members.need("id")("id", spec.id)("kernel", spec.kernel)("backend", spec.backend)("impl",
                                                                                    spec.impl);
  members("type", spec.type)("layout", spec.layout)("rank", spec.rank)("size", spec.size);
  members("extents", spec.extents)("traits", spec.traits)("threads", spec.threads);
  members("device", spec.device)("cache", cache)("offsets", spec.offsets)("values", values);
  members.visit("params", [&](const base::Json& params) {
    require(params.is_object(), "an object");
    for (const auto& [name, value] : params.items()) {
      spec.params[name] = value.is_string() ? value.get<std::string>() : base::to_text(value);
    }
  });
  members.visit("extents",
                [&](const base::Json&) { return spec.elements(); });  // refuses an overflow
  spec.cold_cache = cache == "cold";
  spec.special_values = values == "special";
}

base::Json encode(const bench::Outcome& outcome) {
  base::Json json{{"checked", outcome.checked},
                  {"max_error", outcome.max_error},
                  {"tolerance", outcome.tolerance}};
  if (!outcome.unchecked.empty()) json["unchecked"] = outcome.unchecked;
  if (const auto& mismatch = outcome.mismatch) {
    json["mismatch"] = {{"what", mismatch->what},
                        {"index", base::or_null(mismatch->index)},
                        {"expected", any_number(mismatch->expected)},
                        {"actual", any_number(mismatch->actual)}};
  }
  return json;
}

void decode(const base::Json& json, bench::Outcome& outcome) {
  outcome.max_error = HUGE_VAL;  // which is written as null
  Members{json}("checked", outcome.checked)("max_error", outcome.max_error)(
      "tolerance", outcome.tolerance)("mismatch", outcome.mismatch)("unchecked", outcome.unchecked);
}

base::Json encode(const Build& build) {
  return {{"version", build.version},
          {"commit", base::or_null(build.commit)},
          {"compilers", build.compilers},
          {"flags", build.flags},
          {"libraries", build.libraries}};
}

void decode(const base::Json& json, Build& build) {
  const Members members(json);
  members("version", build.version)("commit", build.commit);
  members("compilers", build.compilers)("flags", build.flags)("libraries", build.libraries);
}

base::Json encode(const Run& run) {
  return {{"started", run.started},
          {"command", run.command},
          {"commit", base::or_null(run.commit)},
          {"tool", base::or_null(run.tool)},
          {"seed", run.seed},
          {"injected_fault", base::or_null(run.injected_fault)},
          {"environment", run.environment},
          {"together", run.together},
          {"mpi_ranks", base::or_null(run.mpi_ranks)},
          {"sweeps", run.sweeps}};
}

void decode(const base::Json& json, Run& run) {
  const Members members(json);
  members("together", run.together)("mpi_ranks", run.mpi_ranks)("commit", run.commit)("tool",
                                                                                      run.tool);
  members("started", run.started)("command", run.command)("seed", run.seed);
  members("injected_fault", run.injected_fault)("environment", run.environment)("sweeps",
                                                                                run.sweeps);
}

base::Json encode(const SelfTest& faults) {
  return {{"planted", faults.planted}, {"caught", faults.caught}};
}

void decode(const base::Json& json, SelfTest& faults) {
  Members{json}("planted", faults.planted)("caught", faults.caught);
}

base::Json encode(const Health& health) {
  using State = HealthFinding::State;
  base::Json findings = base::Json::array();
  for (const HealthFinding& finding : health.findings) {
    findings.push_back({{"device", finding.device},
                        {"topic", finding.topic},
                        {"state", finding_state_names[static_cast<std::size_t>(finding.state)]},
                        {"text", finding.text}});
  }
  const State gravest = health.gravest();
  const char* const unsound = gravest == State::not_checked ? "inconclusive" : "failed";
  return {{"burn_in_seconds", base::or_null(health.burn_in_seconds)},
          {"verdict", gravest == State::passed ? "passed" : unsound},
          {"findings", findings}};
}

void decode(const base::Json& json, Health& health) {
  Members{json}("burn_in_seconds", health.burn_in_seconds);
}

base::Json encode(const Plateau& plateau) {
  const CaseResult& typical = *plateau.typical;
  return {{"kernel", typical.spec.kernel},
          {"backend", typical.spec.backend},
          {"host", base::or_null(typical.host)},
          {"device", base::or_null(typical.spec.device)},
          {"threads", base::or_null(typical.spec.threads)},
          {"level", plateau.level},
          {"from_bytes", plateau.from_bytes},
          {"to_bytes", plateau.to_bytes},
          {"bytes_per_second", base::or_null(typical.bytes_per_second())},
          {"latency_seconds", base::or_null(typical.latency_seconds())}};
}

void decode(const base::Json& json, std::vector<std::string>& texts) { get(json, texts); }

base::Json encode(const CaseResult& result) {
  base::Json warnings = base::Json::array();
  for (const Warning& warning : result.warnings) {
    warnings.push_back({{"code", warning.code}, {"message", warning.message}});
  }
  base::Json json = encode(result.spec);
  json["host"] = base::or_null(result.host);
  json["mpi_rank"] = base::or_null(result.mpi_rank);
  json["status"] = name_of(result.status);
  json["reason"] = base::or_null(result.reason);
  json["bytes"] = base::or_null(result.bytes);
  json["items"] = base::or_null(result.items);
  add_description(json, result.about);
  json["seconds"] = result.seconds ? encode_timing(*result.seconds) : base::Json();
  json["bytes_per_second"] = base::or_null(result.bytes_per_second());
  json["items_per_second"] = base::or_null(result.items_per_second());
  json["flops_per_second"] = base::or_null(result.flops_per_second());
  json["fraction_of_peak"] = base::or_null(result.fraction_of_peak);
  json["check"] = result.check ? encode(*result.check) : base::Json();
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

void decode(const base::Json& json, CaseResult& result) {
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
  members.visit("metrics", [&](const base::Json& metrics) {
    require(metrics.is_object(), "an object");
    for (const auto& [name, value] : metrics.items()) {
      if (!value.is_null()) any_number_into(result.metrics[name])(value);
    }
  });
  if (!json.contains("timed")) describe_first_release_case(result);
}

}  // namespace portbench::results
