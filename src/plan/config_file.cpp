#include "portbench/plan/config_file.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "portbench/base/json_document.hpp"
#include "portbench/plan/keys.hpp"

namespace portbench::plan {
namespace {

using base::JsonNode;
using Kind = JsonNode::Kind;

constexpr std::int64_t max_config_bytes = 1 << 20;

/// Keys that only describe, beside those that are flags.
const std::vector<std::string> notes{"name", "description", "$schema"};

class ConfigReader {
 public:
  explicit ConfigReader(std::string source) : source_(std::move(source)) {}

  Sweeps read(const JsonNode& document) {
    const Entries shared = read_entries(document, "");
    if (sweeps_ == nullptr) return {shared};
    if (sweeps_->kind != Kind::array) return {overridden(shared, read_entries(*sweeps_, "sweeps"))};
    if (sweeps_->children.empty()) fail(*sweeps_, "sweeps", "the list is empty");
    Sweeps sweeps;
    std::size_t values = 0;
    for (const JsonNode& sweep : sweeps_->children) {
      const std::string path = fmt::format("sweeps[{}]", sweeps.size());
      sweeps.push_back(overridden(shared, read_entries(sweep, path)));
      for (const auto& entry : sweeps.back()) values += entry.second.size();
      if (values > max_config_bytes)
        fail(sweep, "sweeps", "the plan is over the limit of 100,000 cases");
    }
    return sweeps;
  }

 private:
  std::string place(const JsonNode& node, const std::string& path) const {
    return fmt::format("{}:{}{}{}", source_, node.line, path.empty() ? "" : ": ", path);
  }

  [[noreturn]] void fail(const JsonNode& node, const std::string& path,
                         const std::string& problem) const {
    throw base::UsageError(place(node, path) + ": " + problem);
  }

  void require_distinct_keys(const JsonNode& node, const std::string& path) const {
    if (node.kind != Kind::object) fail(node, path, "expected an object in { }");
    std::set<std::string> seen;
    for (const JsonNode& member : node.children) {
      if (!seen.insert(base::lower_case(base::trim(member.key))).second) {
        fail(member, path,
             fmt::format("the key '{}' is repeated; give its values as one list", member.key));
      }
    }
  }

  Entries read_entries(const JsonNode& object, const std::string& path) {
    require_distinct_keys(object, path);
    std::vector<std::string> known = notes;
    known.emplace_back("sweeps");
    for (const Key& key : keys()) known.emplace_back(key.name);

    Entries entries;
    for (const JsonNode& member : object.children) {
      const std::string name = Value{member.key, place(member, path)}.choose("key", known);
      if (base::contains(notes, name)) continue;
      const std::string inner = path.empty() ? name : fmt::format("{}.{}", path, name);
      const Key* const key = find_key(name);
      if (!path.empty() && (key == nullptr || key->scope == Key::Scope::run)) {
        fail(member, inner, "this key holds for the whole run; move it to the top level");
      }
      if (key == nullptr) {
        sweeps_ = &member;
      } else if (name == "param") {
        read_params(member, inner, entries);
      } else {
        entries[name] = read_values(member, inner, key->scope == Key::Scope::axis);
      }
    }
    return entries;
  }

  void read_params(const JsonNode& object, const std::string& path, Entries& entries) const {
    require_distinct_keys(object, path);
    for (const JsonNode& member : object.children) {
      const std::string name = base::lower_case(base::trim(member.key));
      entries[std::string(param_prefix) + name] =
          read_values(member, fmt::format("{}.{}", path, name), true);
    }
  }

  std::vector<Value> read_values(const JsonNode& node, const std::string& path, bool many) const {
    if (node.kind != Kind::array) return {read_value(node, path)};
    if (node.children.empty()) fail(node, path, "the list is empty");
    if (!many && node.children.size() > 1) fail(node, path, "expected one value, not a list");
    std::vector<Value> values;
    values.reserve(node.children.size());
    for (const JsonNode& item : node.children) values.push_back(read_value(item, path));
    return values;
  }

  Value read_value(const JsonNode& node, const std::string& path) const {
    if (node.kind != Kind::string && node.kind != Kind::number) {
      fail(node, path, "expected a number or a string in quotes");
    }
    return {node.text, place(node, path)};
  }

  std::string source_;
  const JsonNode* sweeps_ = nullptr;
};

}  // namespace

Sweeps parse_config(const std::string& text, const std::string& source) {
  return ConfigReader(source).read(base::parse_json_document(text, source));
}

std::string builtin_description(const std::string& name) {
  const JsonNode config = base::parse_json_document(builtin_configs().at(name), name);
  const auto found = std::ranges::find(config.children, "description", &JsonNode::key);
  return found == config.children.end() ? "" : found->text;
}

Sweeps load_config(const std::string& name) {
  const std::filesystem::path path(name);
  std::error_code ignored;
  const bool is_file =
      std::filesystem::exists(path, ignored) && !std::filesystem::is_directory(path, ignored);
  if (is_file || (path.has_parent_path() && path.parent_path() != "configs")) {
    return parse_config(base::read_input(path, "config", max_config_bytes), name);
  }
  std::vector<std::string> names;
  for (const auto& config : builtin_configs()) names.push_back(config.first);
  const std::string typed = (path.extension() == ".json" ? path.stem() : path.filename()).string();
  const std::string chosen =
      Value{typed, "there is no file " + name}.choose("built-in config", names);
  return parse_config(builtin_configs().at(chosen), chosen);
}

}  // namespace portbench::plan
