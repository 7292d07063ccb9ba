#include "portbench/plan/entries.hpp"

#include "portbench/plan/config_file.hpp"
#include "portbench/plan/keys.hpp"

namespace portbench::plan {
namespace {

void append_list(std::vector<Value>& values, std::string_view list, const std::string& place) {
  for (std::string& item : base::split(list, ',')) {
    if (item.empty())
      throw base::UsageError(place + ": the list '" + std::string(list) + "' has an empty item");
    values.push_back({std::move(item), place});
  }
}

void append_param(Entries& entries, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos)
    throw base::UsageError("--param: '" + assignment + "' should read NAME=VALUES");
  const std::string name = base::lower_case(base::trim(assignment.substr(0, equals)));
  append_list(entries[std::string(param_prefix) + name], assignment.substr(equals + 1),
              "--param " + name);
}

}  // namespace

Entries entries_from_flags(const std::map<std::string, std::vector<std::string>>& flags) {
  Entries entries;
  for (const Key& key : keys()) {
    const std::string name(key.name);
    if (!flags.contains(name)) continue;
    for (const std::string& text : flags.at(name)) {
      if (name == "param") {
        append_param(entries, text);
      } else if (key.scope == Key::Scope::axis) {
        append_list(entries[name], text, key.flag());
      } else {
        entries[name] = {{text, key.flag()}};  // the last one wins, so that a script can append
      }
    }
  }
  return entries;
}

Entries overridden(Entries base, const Entries& stronger) {
  if (stronger.contains("extents")) {
    base.erase("rank");
    base.erase("size");
  }
  if (stronger.contains("rank") || stronger.contains("size")) base.erase("extents");
  for (const auto& [key, values] : stronger) base[key] = values;
  return base;
}

Sweeps read_sweeps(const std::string& config, const Entries& flags, const std::string& usual) {
  if (config.empty() && (usual.empty() || flags.contains("kernel"))) return {flags};
  Sweeps sweeps =
      config.empty() ? parse_config(builtin_configs().at(usual), usual) : load_config(config);
  for (Entries& sweep : sweeps) sweep = overridden(sweep, flags);
  return sweeps;
}

const Value* single_value(const Entries& entries, const std::string& key) {
  const auto found = entries.find(key);
  return found == entries.end() || found->second.empty() ? nullptr : &found->second.front();
}

}  // namespace portbench::plan
