#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "portbench/base/input_file.hpp"
#include "portbench/results/codec.hpp"

// Each record has one function `fields`, which lists its keys for both a Writer and a Reader.
namespace portbench::results::codec {

using base::Json;

/// An empty text is usually written as null.
enum class Written { always, as_text, if_set };
using enum Written;

/// A T, which is constant for a Writer.
template <class Given, class T>
concept Record = std::same_as<std::remove_const_t<Given>, T>;

inline void require(bool holds, const char* expected) {
  if (!holds) throw base::UsageError(std::string("expected ") + expected);
}

// Each `get` reads one value, strictly: no number wraps, and none is negative unless it may be.

inline void get(const Json& json, std::string& text) {
  require(json.is_string(), "a string");
  text = json.get<std::string>();
}

inline void get(const Json& json, bool& flag) {
  require(json.is_boolean(), "true or false");
  flag = json.get<bool>();
}

inline void get(const Json& json, double& number) {
  require(json.is_number() && json.get<double>() >= 0, "a number, not below 0");
  number = json.get<double>();
}

template <std::integral T>
void get(const Json& json, T& count) {
  // Tools that hold all numbers as doubles write 1000 back as 1000.0.
  const double number = json.is_number_float() ? json.get<double>() : -1;
  const bool whole = number >= 0 && number < 0x1p63 && number == std::floor(number);
  const bool counts =
      json.is_number_unsigned() || (json.is_number_integer() && json.get<std::int64_t>() >= 0);
  require((counts || whole) && std::in_range<T>(json.get<std::uint64_t>()),
          "a whole number, not negative or too large");
  count = json.get<T>();
}

template <class T>
  requires std::is_class_v<T>
void get(const Json& json, T& record);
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

/// A member that is absent or null leaves its field as it is.
class Reader {
 public:
  static constexpr bool reads = true;

  explicit Reader(const Json& json) : json_(json) { require(json.is_object(), "an object"); }

  template <class Read>
  void visit(const char* key, const Read& read) {
    const auto found = json_.find(key);
    if (found != json_.end() && !found->is_null()) base::at_place(key, [&] { read(*found); });
  }
  template <class T>
  Reader& operator()(const char* key, T& field, Written /*how*/ = {}) {
    visit(key, [&](const Json& json) { get(json, field); });
    return *this;
  }
  void need(const char* key) {
    if (!json_.contains(key) || json_[key].is_null())
      throw base::UsageError(std::string(key) + " is missing");
  }

 private:
  const Json& json_;
};

struct Writer {
  static constexpr bool reads = false;

  template <class T>
  static Json put(const T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
      return base::or_null(value);
    } else if constexpr (requires { value.has_value(); }) {
      return value ? put(*value) : Json();
    } else if constexpr (std::is_constructible_v<Json, T>) {
      return value;
    } else if constexpr (requires { value.front(); }) {
      Json list = Json::array();
      for (const auto& item : value) list.push_back(put(item));
      return list;
    } else {
      Writer writer;
      fields(writer, value);
      return std::move(writer.json);
    }
  }
  template <class T>
  Writer& operator()(const char* key, const T& field, Written how = {}) {
    Json value = put(field);
    if (how == Written::as_text && value.is_null()) value = "";
    if (how != Written::if_set || !(value.is_null() || value == false))
      json[key] = std::move(value);
    return *this;
  }
  void need(const char* /*key*/) {}

  Json json = Json::object();
};

template <class T>
  requires std::is_class_v<T>
void get(const Json& json, T& record) {
  Reader reader(json);
  fields(reader, record);
}

}  // namespace portbench::results::codec

template <class T>
portbench::base::Json portbench::results::encode(const T& record) {
  return codec::Writer::put(record);
}

template <class T>
void portbench::results::decode(const base::Json& json, T& record) {
  codec::get(json, record);
}
