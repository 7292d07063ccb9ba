#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace portbench::base {

using Json = nlohmann::ordered_json;

Json or_null(const std::string& text);

template <class T, class J = Json>
J or_null(const std::optional<T>& value) {
  return value ? J(*value) : J();
}

/// Strict JSON, on one line unless it is indented. Bytes that are no UTF-8 are replaced.
std::string to_exact_text(const Json& json, int indent = -1);
/// The same for an output, with every string made shareable.
std::string to_text(Json json, int indent = -1);

/// Throws UsageError for what is no JSON, or is nested past the limit. A bare NaN or Infinity, as
/// Google Benchmark writes them, becomes an empty object: no number, and no longer than it was.
///
/// `take_case` gets each object in the list `cases`, which is then left out. A fleet's would take
/// several times the memory of its text.
Json from_text(std::string_view text, const std::function<void(const Json&)>& take_case = {});

}  // namespace portbench::base
