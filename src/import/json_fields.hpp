#pragma once

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "portbench/base/errors.hpp"
#include "portbench/import/names.hpp"

// Members of another tool's JSON. One that is absent or of another type reads as empty.
namespace portbench::imports {

inline const Json& member_at(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

inline std::string text_at(const Json& object, const char* key) {
  const Json& member = member_at(object, key);
  return member.is_string() ? member.get<std::string>() : "";
}

inline std::optional<double> number_at(const Json& object, const char* key) {
  const Json& member = member_at(object, key);
  return member.is_number() ? std::optional(member.get<double>()) : std::nullopt;
}

inline bool flag_at(const Json& object, const char* key) { return member_at(object, key) == true; }

/// Throws UsageError if it is there and no list, since its contents would be lost.
inline const Json& list_at(const Json& object, const char* key) {
  const Json& member = member_at(object, key);
  if (!member.is_null() && !member.is_array())
    throw base::UsageError(std::string(key) + " should be a list");
  return member;
}

template <class T>
std::optional<T> count_of(std::optional<double> number) {
  const bool fits = number >= 0 && number < static_cast<double>(std::numeric_limits<T>::max());
  return fits ? std::optional(static_cast<T>(std::llround(*number))) : std::nullopt;
}

/// Whether `key` is a list of objects that have `member`.
inline bool lists(const Json& json, const char* key, const char* member) {
  const Json& list = member_at(json, key);
  return list.is_array() && !list.empty() && list.front().contains(member);
}

}  // namespace portbench::imports
