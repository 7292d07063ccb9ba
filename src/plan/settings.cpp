#include "portbench/plan/settings.hpp"

#include "portbench/base/numbers.hpp"

namespace portbench::plan {
namespace {

std::int64_t count_in(const Value& value, std::int64_t lowest, std::int64_t highest) {
  return value.read(
      [&](const std::string& text) { return base::parse_count(text, lowest, highest); });
}

}  // namespace

Sampling read_sampling(const Entries& entries) {
  Sampling sampling;
  if (const Value* value = single_value(entries, "samples"))
    sampling.samples = static_cast<int>(count_in(*value, 1, 1'000'000));
  if (const Value* value = single_value(entries, "processes"))
    sampling.processes = static_cast<int>(count_in(*value, 1, 1000));
  if (const Value* value = single_value(entries, "max_time"))
    sampling.max_seconds = value->read(base::parse_seconds);
  if (const Value* value = single_value(entries, "energy")) {
    sampling.energy_seconds = value->read(base::parse_seconds);
    if (sampling.energy_seconds < 1)
      throw base::UsageError(value->place + ": a GPU's energy counter needs at least 1 s");
  }
  sampling.timeout_seconds = sampling.max_seconds + sampling.energy_seconds.value_or(0) + 300;
  if (const Value* value = single_value(entries, "timeout")) {
    sampling.timeout_seconds = value->read(base::parse_seconds);
    // Sampling alone should never use up the time that set-up and the check need too.
    sampling.max_seconds = std::min(sampling.max_seconds, sampling.timeout_seconds / 2);
  }
  return sampling;
}

Settings read_settings(const Entries& entries) {
  Settings settings;
  if (const Value* value = single_value(entries, "seed"))
    settings.seed = count_in(*value, 0, INT64_MAX);
  if (const Value* value = single_value(entries, "peak")) {
    settings.peak_bytes_per_second =
        value->read([](const std::string& text) { return base::parse_quantity(text, "GB/s"); });
  }
  if (const Value* value = single_value(entries, "label")) settings.label = value->text;
  if (const Value* value = single_value(entries, "commit")) settings.commit = value->text;
  if (const Value* value = single_value(entries, "inject_fault"))
    settings.fault = value->read(bench::Fault::parse);
  return settings;
}

}  // namespace portbench::plan
