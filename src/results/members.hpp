#pragma once

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "portbench/base/errors.hpp"
#include "portbench/results/codec.hpp"

// Strict reading of JSON objects, for the codec's own files.
namespace portbench::results::codec {

inline void require(bool holds, const char* expected) {
  if (!holds) throw base::UsageError(std::string("expected ") + expected);
}

// Each `get` reads one value, strictly: no number wraps, and none is negative unless it may be.

inline void get(const base::Json& json, std::string& text) {
  require(json.is_string(), "a string");
  text = json.get<std::string>();
}

inline void get(const base::Json& json, bool& flag) {
  require(json.is_boolean(), "true or false");
  flag = json.get<bool>();
}

inline void get(const base::Json& json, double& number) {
  require(json.is_number() && json.get<double>() >= 0, "a number, not below 0");
  number = json.get<double>();
}

template <std::integral T>
void get(const base::Json& json, T& count) {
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

void get(const base::Json& json, Warning& warning);
void get(const base::Json& json, Timing& timing);
void get(const base::Json& json, Versus& versus);
void get(const base::Json& json, machine::CacheLevel& cache);
void get(const base::Json& json, machine::NumaNode& node);
void get(const base::Json& json, machine::PcieLink& link);
void get(const base::Json& json, machine::Cpu& cpu);
void get(const base::Json& json, machine::Gpu& gpu);
void get(const base::Json& json, bench::Mismatch& mismatch);
inline void get(const base::Json& json, bench::Outcome& outcome) { decode(json, outcome); }

template <class T>
void get(const base::Json& json, std::map<std::string, T>& values);

template <class T>
void get(const base::Json& json, std::optional<T>& value) {
  get(json, value.emplace());
}

template <class T>
void get(const base::Json& json, std::vector<T>& values) {
  require(json.is_array(), "a list");
  for (const base::Json& item : json) get(item, values.emplace_back());
}

template <class T>
void get(const base::Json& json, std::map<std::string, T>& values) {
  require(json.is_object(), "an object");
  for (const auto& [key, item] : json.items()) get(item, values[key]);
}

/// The members of an object. One that is absent or null leaves its field as it is.
class Members {
 public:
  explicit Members(const base::Json& json) : json_(json) { require(json.is_object(), "an object"); }

  template <class Read>
  const Members& visit(const char* key, const Read& read) const {
    const auto found = json_.find(key);
    try {
      if (found != json_.end() && !found->is_null()) read(*found);
    } catch (const base::UsageError& error) {
      throw base::UsageError(fmt::format("{}: {}", key, error.what()));
    }
    return *this;
  }

  template <class T>
  const Members& operator()(const char* key, T& field) const {
    return visit(key, [&](const base::Json& json) { get(json, field); });
  }

  const Members& need(const char* key) const {
    if (!json_.contains(key) || json_[key].is_null())
      throw base::UsageError(fmt::format("{} is missing", key));
    return *this;
  }

 private:
  const base::Json& json_;
};

}  // namespace portbench::results::codec
