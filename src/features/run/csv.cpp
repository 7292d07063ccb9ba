#include <fmt/ranges.h>

#include <cmath>

#include "portbench/base/privacy.hpp"
#include "portbench/run/report.hpp"

namespace portbench::run {
namespace {

/// One record, with the names of its fields.
struct Record {
  std::vector<std::string> names;
  std::vector<std::string> fields;

  /// A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
  void add(const char* name, const std::string& text) {
    const bool formula =
        base::trim(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
    const std::string field =
        (formula ? "'" : "") + base::replaced(base::shareable(text), "\"", "\"\"");
    names.emplace_back(name);
    fields.push_back(field.find_first_of(",;\"\r\n\t") == std::string::npos ? field
                                                                            : '"' + field + '"');
  }

  template <class T>
  void add(const char* name, const std::optional<T>& number) {
    names.emplace_back(name);
    fields.push_back(number && std::isfinite(*number) ? fmt::to_string(*number) : "");
  }

  std::string header() const { return base::join(names, ",") + "\n"; }
  std::string line() const { return base::join(fields, ",") + "\n"; }
};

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
  record.add("warnings", base::join(mapped(result.warnings, &results::Warning::code), " "));
  record.add("mpi_rank", result.mpi_rank);
  record.add("family", result.about.family);
  record.add("footprint_bytes", result.about.footprint_bytes);
  record.add("flops", result.about.flops);
  record.add("flops_per_second", result.flops_per_second());
  return record;
}

/// The id without the back end and the implementation; that of our case, if it stands for one.
std::string problem_of(const CaseResult& result) {
  const bench::Case& spec = result.spec;
  const std::string ours = fmt::format("{}/{}/tuned", spec.kernel, spec.backend);
  if (result.stands_for.starts_with(ours))
    return spec.kernel + result.stands_for.substr(ours.size());
  const std::string start = fmt::format("{}/{}/{}", spec.kernel, spec.backend, spec.impl);
  return spec.id.starts_with(start) ? spec.kernel + spec.id.substr(start.size()) : spec.id;
}

}  // namespace

std::string to_csv(const Result& result) {
  std::string text = full_record({}, "").header();
  for (const CaseResult& each : result.cases)
    text += full_record(each, result.machine.label).line();
  return text;
}

std::string to_p3(const std::vector<Result>& all) {
  std::string text = "problem,platform,application,fom\n";
  for (const Result& result : all) {
    const std::string label = result.machine.label.empty() ? "unknown" : result.machine.label;
    for (const CaseResult& each : result.cases) {
      if (!each.seconds) continue;
      // Each machine and implementation gives its own meaning to these sizes.
      const bool is_relative = each.spec.size == "auto" || each.spec.size.ends_with('%');
      Record record;
      record.add("problem", problem_of(each));
      record.add("platform", each.spec.backend.empty() ? label : label + " " + each.spec.backend);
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
