#include "portbench/run/csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "portbench/base/privacy.hpp"
#include "portbench/base/text.hpp"

namespace portbench::run {
namespace {

using results::CaseResult;

/// One record, with the names of its fields.
class Record {
 public:
  /// A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
  void add(const char* name, const std::string& text) {
    const std::string_view content = base::trim(text);
    const bool formula =
        (!content.empty() && std::string_view("=+-@").find(content[0]) != std::string_view::npos) ||
        text.starts_with('\t') || text.starts_with('\r');
    std::string field = formula ? "'" : "";
    for (const char c : base::shareable(text)) field.append(c == '"' ? 2 : 1, c);
    put(name, field.find_first_of(",;\"\r\n\t") == std::string::npos
                  ? field
                  : fmt::format("\"{}\"", field));
  }

  template <class T>
  void add(const char* name, const std::optional<T>& number) {
    put(name, number && std::isfinite(*number) ? fmt::to_string(*number) : "");
  }

  std::string header() const { return base::join(names_, ",") + "\n"; }
  std::string line() const { return base::join(fields_, ",") + "\n"; }

 private:
  void put(const char* name, std::string field) {
    names_.emplace_back(name);
    fields_.push_back(std::move(field));
  }

  std::vector<std::string> names_;
  std::vector<std::string> fields_;
};

template <class Map>
std::string assignments(const Map& values) {
  std::vector<std::string> parts;
  parts.reserve(values.size());
  for (const auto& [name, value] : values) parts.push_back(fmt::format("{}={}", name, value));
  return base::join(parts, " ");
}

template <class Owner, class T>
std::optional<T> field_of(const std::optional<Owner>& owner, T Owner::* field) {
  return owner ? std::optional<T>((*owner).*field) : std::nullopt;
}

Record axes_record(const CaseResult& result) {
  const bench::Case& spec = result.spec;
  Record record;
  record.add("id", spec.id);
  record.add("kernel", spec.kernel);
  record.add("backend", spec.backend);
  record.add("impl", spec.impl);
  record.add("type", spec.type);
  record.add("layout", spec.layout);
  record.add("rank", spec.rank);
  record.add("size", spec.size);
  record.add("extents", fmt::to_string(fmt::join(spec.extents, "x")));
  record.add("traits", base::join(spec.traits, "+"));
  record.add("threads", spec.threads);
  record.add("params", assignments(spec.params));
  record.add("cache", std::string(spec.cold_cache ? "cold" : "warm"));
  record.add("offsets", fmt::to_string(fmt::join(spec.offsets, ":")));
  record.add("device", spec.device);
  record.add("elements", spec.rank ? std::optional(spec.elements()) : std::nullopt);
  record.add("bytes", result.bytes);
  record.add("items", result.items);
  record.add("reason", result.reason);
  return record;
}

Record full_record(const CaseResult& result, const std::string& label) {
  using results::Timing;
  std::vector<std::string> codes;
  codes.reserve(result.warnings.size());
  for (const results::Warning& warning : result.warnings) codes.push_back(warning.code);

  Record record = axes_record(result);
  record.add("status", results::name_of(result.status));
  record.add("label", label);
  record.add("host", result.host);
  record.add("median_seconds", field_of(result.seconds, &Timing::median));
  record.add("best_seconds", field_of(result.seconds, &Timing::best));
  record.add("low_seconds", field_of(result.seconds, &Timing::low));
  record.add("high_seconds", field_of(result.seconds, &Timing::high));
  record.add("samples",
             result.seconds ? std::optional(result.seconds->sample_count()) : std::nullopt);
  record.add("bytes_per_second", result.bytes_per_second());
  record.add("items_per_second", result.items_per_second());
  record.add("fraction_of_peak", result.fraction_of_peak);
  record.add("max_error", field_of(result.check, &bench::Outcome::max_error));
  record.add("tolerance", field_of(result.check, &bench::Outcome::tolerance));
  record.add("metrics", assignments(result.metrics));
  record.add("warnings", base::join(codes, " "));
  record.add("mpi_rank", result.mpi_rank);
  record.add("family", result.about.family);
  record.add("footprint_bytes", result.about.footprint_bytes);
  record.add("flops", result.about.flops);
  record.add("flops_per_second", result.flops_per_second());
  return record;
}

}  // namespace

std::string to_csv(const results::Result& result) {
  std::string text = full_record({}, "").header();
  for (const CaseResult& each : result.cases)
    text += full_record(each, result.machine.label).line();
  return text;
}

std::string to_p3(const std::vector<results::Result>& all) {
  std::string text = "problem,platform,application,fom\n";
  for (const results::Result& result : all) {
    for (const CaseResult& each : result.cases) {
      if (!each.seconds) continue;
      // Each machine and implementation gives its own meaning to these sizes.
      const bool is_relative = each.spec.size == "auto" || each.spec.size.ends_with('%');
      Record record;
      record.add("problem", results::problem_of(each));
      record.add("platform", results::platform_of(result, each.spec));
      record.add("application", each.spec.impl.empty() ? std::string("default") : each.spec.impl);
      record.add("fom",
                 std::optional(each.seconds->median / (is_relative ? each.work(each.merit()) : 1)));
      text += record.line();
    }
  }
  return text;
}

std::string to_csv(const std::vector<CaseResult>& planned) {
  std::string text = axes_record({}).header();
  for (const CaseResult& each : planned) text += axes_record(each).line();
  return text;
}

}  // namespace portbench::run
