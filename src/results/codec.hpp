#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "portbench/results/plateaus.hpp"
#include "portbench/results/result.hpp"

// Records to JSON and back, for the result file and the worker protocol. Decoding throws
// UsageError, which names the key at fault.
namespace portbench::results {

using Json = nlohmann::ordered_json;

Json or_null(const std::string& text);

template <class T, class J = Json>
J or_null(const std::optional<T>& value) {
  return value ? J(*value) : J();
}

Json encode(const bench::Case& spec);
Json encode(const bench::Outcome& outcome);
Json encode(const Build& build);
Json encode(const machine::Machine& machine);
Json encode(const Run& run);
Json encode(const SelfTest& faults);
Json encode(const CaseResult& result);
Json encode(const Health& health);
Json encode(const Plateau& plateau);

void decode(const Json& json, bench::Case& spec);
void decode(const Json& json, bench::Outcome& outcome);
void decode(const Json& json, Build& build);
void decode(const Json& json, machine::Machine& machine);
void decode(const Json& json, Run& run);
void decode(const Json& json, SelfTest& faults);
void decode(const Json& json, CaseResult& result);
void decode(const Json& json, Health& health);
void decode(const Json& json, std::vector<std::string>& texts);

/// Strict JSON, on one line unless it is indented. Bytes that are no UTF-8 are replaced.
std::string to_text(const Json& json, int indent = -1);

/// Throws UsageError for what is no JSON, or is nested past the limit. A bare NaN or Infinity, as
/// Google Benchmark writes them, becomes an empty object: no number, and no longer than it was.
///
/// `take_case` gets each object in the list `cases`, which is then left out. A fleet's would take
/// several times the memory of its text.
Json from_text(std::string_view text, const std::function<void(const Json&)>& take_case = {});

}  // namespace portbench::results
