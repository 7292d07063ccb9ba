#include "portbench/base/json_document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <utility>

#include "portbench/base/errors.hpp"
#include "portbench/base/input_file.hpp"
#include "portbench/base/text.hpp"

namespace portbench::base {
namespace {

using Json = nlohmann::json;
using Kind = JsonNode::Kind;

class Builder final : public nlohmann::json_sax<Json> {
 public:
  Builder(const std::string& text, const std::string& source)
      : text_(text), source_(source), stream_(text) {}

  JsonNode build() {
    Json::sax_parse(stream_, this, Json::input_format_t::json, true, true);
    return std::move(open_.front().children.front());
  }

  bool null() override { return add(Kind::null, "null"); }
  bool boolean(bool value) override { return add(Kind::boolean, value ? "true" : "false"); }
  bool number_integer(number_integer_t n) override { return add(Kind::number, std::to_string(n)); }
  bool number_unsigned(number_unsigned_t n) override {
    return add(Kind::number, std::to_string(n));
  }
  bool number_float(number_float_t /*n*/, const string_t& typed) override {
    return add(Kind::number, typed);
  }
  bool string(string_t& value) override { return add(Kind::string, value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Kind::object); }
  bool start_array(std::size_t /*size*/) override { return open(Kind::array); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    key_ = name;
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    throw UsageError(fmt::format("{}:{}: not JSON in UTF-8: {}", source_, line(),
                                 without_error_code(error.what())));
  }

 private:
  /// Of the token just read. The parser may be one character past it.
  int line() {
    const std::ptrdiff_t read = stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    const std::ptrdiff_t end = std::max(read - 1, counted_);
    line_ += static_cast<int>(std::count(text_.begin() + counted_, text_.begin() + end, '\n'));
    counted_ = end;
    return line_;
  }

  JsonNode node(Kind kind, std::string text) {
    return {kind, line(), std::exchange(key_, {}), std::move(text), {}};
  }

  bool add(Kind kind, std::string text) {
    open_.back().children.push_back(node(kind, std::move(text)));
    return true;
  }

  bool open(Kind kind) {
    if (open_.size() > max_nesting) {
      throw UsageError(
          fmt::format("{}:{}: nesting is over the limit of {} deep", source_, line(), max_nesting));
    }
    open_.push_back(node(kind, {}));
    return true;
  }

  bool close() {
    JsonNode finished = std::move(open_.back());
    open_.pop_back();
    open_.back().children.push_back(std::move(finished));
    return true;
  }

  const std::string& text_;
  const std::string& source_;
  std::istringstream stream_;
  std::vector<JsonNode> open_ = std::vector<JsonNode>(1);  // the first holds the document
  std::string key_;
  std::ptrdiff_t counted_ = 0;
  int line_ = 1;
};

}  // namespace

JsonNode parse_json_document(const std::string& text, const std::string& source) {
  return Builder(text, source).build();
}

void for_each_member(const JsonNode& object, const std::string& source, const std::string& path,
                     const std::vector<std::string>& known,
                     const std::function<void(const std::string&, const JsonNode&)>& read) {
  if (object.kind != JsonNode::Kind::object)
    throw UsageError(
        fmt::format("{}:{}: {}expected an object in {{ }}", source, object.line, path));
  std::set<std::string> seen;
  for (const JsonNode& member : object.children) {
    at_place(fmt::format("{}:{}: {}{}", source, member.line, path, member.key), [&] {
      const std::string key = choose("key", member.key, known);
      if (!seen.insert(key).second) throw UsageError("the key is repeated");
      read(key, member);
    });
  }
}

}  // namespace portbench::base
