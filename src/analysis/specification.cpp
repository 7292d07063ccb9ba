#include "portbench/analysis/specification.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <functional>
#include <set>

#include "portbench/bench/text.hpp"
#include "portbench/plan/entries.hpp"
#include "portbench/plan/json_document.hpp"
#include "portbench/plan/numbers.hpp"
#include "portbench/plan/size.hpp"

namespace portbench::analysis {
namespace {

using bench::UsageError;
using plan::JsonNode;
using Kind = JsonNode::Kind;
using Names = std::vector<std::string>;

constexpr std::int64_t max_specification_bytes = 1 << 20;

const Names axes{"kernel", "backend", "impl",    "type", "layout", "rank",
                 "size",   "traits",  "threads", "id",   "host"};
const Names limits{"min",         "max_spread",         "devices", "hosts",
                   "min_samples", "min_cache_multiple", "together"};

std::string scalar(const JsonNode& node) {
  if (node.kind != Kind::string && node.kind != Kind::number)
    throw UsageError("expected a number or a string in quotes");
  return std::string(bench::trim(node.text));
}

Names spellings(const std::string& axis, const std::string& text) {
  if (axis == "id" || axis == "host") return {text};
  if (axis == "type") return {bench::choose("type", text, bench::type_names)};
  if (axis == "layout") return {bench::choose("layout", text, bench::layout_names)};
  if (axis == "rank" || axis == "threads")
    return {std::to_string(plan::parse_count(text, 0, 1 << 20))};
  if (axis != "size") return {bench::lower_case(text)};
  Names sizes;
  for (const plan::Size& size : plan::parse_sizes(text)) sizes.push_back(size.text());
  return sizes;
}

void read_axis(Rule& rule, const std::string& axis, const JsonNode& node) {
  if (node.kind == Kind::array && node.children.empty()) throw UsageError("the list is empty");
  for (const JsonNode& item : node.kind == Kind::array ? node.children : std::vector{node}) {
    for (std::string& value : spellings(axis, scalar(item)))
      rule.selection[axis].push_back(std::move(value));
  }
}

/// A bare number could be in any unit, so it is refused.
void read_minimum(Rule& rule, const std::string& text) {
  const plan::Quantity quantity = plan::split_unit(text);
  const std::string unit = bench::lower_case(quantity.unit);
  if (unit.empty())
    throw UsageError(fmt::format(
        "'{0}' needs a unit, as in \"{0} GB/s\", \"{0} M items/s\" or \"{0}%\" of the peak", text));
  if (unit == "%") {
    rule.min_share_of_peak = plan::parse_share(text);
  } else if (unit.ends_with("items/s")) {
    rule.min = plan::parse_items_per_second(text);
    rule.min_unit = Unit::items_per_second;
  } else if (unit.find("flop") != std::string::npos) {
    rule.min = plan::parse_flops_per_second(text);
    rule.min_unit = Unit::flops_per_second;
  } else {
    rule.min = plan::parse_bytes_per_second(text);
  }
}

void read_key(Rule& rule, const std::string& key, const JsonNode& node) {
  const auto count = [&] { return plan::parse_count(scalar(node), 1, INT32_MAX); };
  if (bench::contains(axes, key)) return read_axis(rule, key, node);
  if (key == "name") rule.name = scalar(node);
  if (key == "statistic")
    rule.by_best = bench::choose("statistic", scalar(node), {"median", "best"}) == "best";
  if (key == "min") read_minimum(rule, scalar(node));
  if (key == "max_spread") rule.max_spread = plan::parse_share(scalar(node));
  if (key == "devices") rule.devices = count();
  if (key == "hosts") rule.hosts = count();
  if (key == "min_samples") rule.min_samples = count();
  if (key == "cache_size") rule.cache_bytes = plan::parse_bytes(scalar(node));
  if (key == "min_cache_multiple") {
    rule.min_cache_multiple = bench::to_number(scalar(node));
    if (!(rule.min_cache_multiple > 0)) throw UsageError("expected a number above 0");
  }
  if (key == "together") {
    if (node.kind != Kind::boolean) throw UsageError("expected true or false");
    rule.together = node.text == "true";
  }
  if (key == "param") {
    if (node.kind != Kind::object) throw UsageError("expected an object in { }");
    for (const JsonNode& param : node.children)
      read_axis(rule, std::string(plan::param_prefix) + bench::lower_case(param.key), param);
  }
}

/// Calls `read(key, value)` for each member, with the key as `known` spells it.
void for_each_member(const JsonNode& object, const std::string& source, const std::string& path,
                     const Names& known,
                     const std::function<void(const std::string&, const JsonNode&)>& read) {
  if (object.kind != Kind::object)
    throw UsageError(
        fmt::format("{}:{}: {}expected an object in {{ }}", source, object.line, path));
  std::set<std::string> seen;
  for (const JsonNode& member : object.children) {
    bench::at_place(fmt::format("{}:{}: {}{}", source, member.line, path, member.key), [&] {
      const std::string key = bench::choose("key", member.key, known);
      if (!seen.insert(key).second) throw UsageError("the key is repeated");
      read(key, member);
    });
  }
}

Rule read_rule(const JsonNode& node, const std::string& source, std::size_t index) {
  Names known{"name", "description", "statistic", "cache_size", "param"};
  known.insert(known.end(), axes.begin(), axes.end());
  known.insert(known.end(), limits.begin(), limits.end());
  const std::string path = fmt::format("rules[{}] (rule {}): ", index, index + 1);
  Rule rule{.name = fmt::format("rule {}", index + 1)};
  bool has_limit = false;
  for_each_member(node, source, path, known, [&](const std::string& key, const JsonNode& value) {
    read_key(rule, key, value);
    has_limit = has_limit || (bench::contains(limits, key) && value.text != "false");
  });
  if (!has_limit)
    throw UsageError(fmt::format("{}:{}: {}it sets no limit; give one of {}", source, node.line,
                                 path, bench::join(limits, ", ")));
  return rule;
}

std::string value_of(const std::string& axis, const Reading& reading) {
  const bench::Case& spec = reading.spec();
  const auto number = [](std::optional<int> value) { return value ? std::to_string(*value) : ""; };
  if (axis == "kernel") return spec.kernel;
  if (axis == "backend") return spec.backend;
  if (axis == "impl") return spec.impl;
  if (axis == "type") return spec.type;
  if (axis == "layout") return spec.layout;
  if (axis == "rank") return number(spec.rank);
  if (axis == "size") return spec.size;
  if (axis == "traits") return spec.traits.empty() ? "none" : bench::join(spec.traits, "+");
  if (axis == "threads") return number(spec.threads);
  const auto param = spec.params.find(axis.substr(plan::param_prefix.size()));
  return param == spec.params.end() ? "" : param->second;
}

bool fits_any(const Names& patterns, const std::string& text) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
  });
}

}  // namespace

bool Rule::selects_host(const Reading& reading) const {
  const auto patterns = selection.find("host");
  return patterns == selection.end() || fits_any(patterns->second, reading.host());
}

bool Rule::selects(const Reading& reading) const {
  return std::ranges::all_of(selection, [&](const auto& entry) {
    const auto& [axis, values] = entry;
    if (axis == "id" || axis == "host")
      return fits_any(values, axis == "id" ? reading.spec().id : reading.host());
    return bench::contains(values, value_of(axis, reading));
  });
}

Specification parse_specification(const std::string& text, const std::string& source) {
  const JsonNode document = plan::parse_json_document(text, source);
  Specification specification{.name = source};
  const JsonNode* rules = nullptr;
  if (std::ranges::count(document.children, "format", &JsonNode::key) > 0)
    throw UsageError(source + " is a result; the specification comes first");
  for_each_member(document, source, "", {"name", "description", "$schema", "rules"},
                  [&](const std::string& key, const JsonNode& value) {
                    if (key == "name") specification.name = scalar(value);
                    if (key == "rules") rules = &value;
                  });
  if (rules == nullptr || rules->kind != Kind::array || rules->children.empty())
    throw UsageError(source + ": rules: expected a list of at least one rule");
  for (const JsonNode& rule : rules->children)
    specification.rules.push_back(read_rule(rule, source, specification.rules.size()));
  return specification;
}

Specification read_specification(const std::string& path) {
  return parse_specification(bench::read_input(path, "specification", max_specification_bytes),
                             path);
}

}  // namespace portbench::analysis
