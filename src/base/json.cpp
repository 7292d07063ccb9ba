#include "portbench/base/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "portbench/base/errors.hpp"
#include "portbench/base/input_file.hpp"
#include "portbench/base/privacy.hpp"

namespace portbench::base {
namespace {

std::size_t length_of_non_number(std::string_view text) {
  const char first = text.front();
  if (first != '-' && first != 'N' && first != 'n' && first != 'I' && first != 'i') return 0;
  const std::size_t sign = first == '-' ? 1 : 0;
  for (const std::string_view word : {"NaN", "nan", "Infinity", "inf"}) {
    if (text.substr(sign).starts_with(word)) return sign + word.size();
  }
  return 0;
}

void make_shareable(Json& json) {
  if (json.is_string()) json.get_ref<std::string&>() = shareable(json.get_ref<std::string&>());
  if (json.is_structured()) std::for_each(json.begin(), json.end(), make_shareable);
}

}  // namespace

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

std::string to_exact_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string to_text(Json json, int indent) {
  make_shareable(json);
  return to_exact_text(json, indent);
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
    } else if ((c == '{' || c == '[') && ++depth > max_nesting) {
      throw UsageError(fmt::format("nesting is over the limit of {} deep", max_nesting));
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
    throw UsageError("cut short, or not JSON in UTF-8: " + without_error_code(error.what()));
  }
}

}  // namespace portbench::base
