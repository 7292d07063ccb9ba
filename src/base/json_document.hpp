#pragma once

#include <functional>
#include <string>
#include <vector>

namespace portbench::base {

/// JSON as a person wrote it: members in order, repeated ones too, numbers as typed, and lines.
struct JsonNode {
  enum class Kind { null, boolean, number, string, array, object };

  Kind kind = Kind::null;
  int line = 0;
  std::string key;  ///< of a member of an object
  std::string text;
  std::vector<JsonNode> children;
};

/// Takes comments and a byte-order mark. Throws UsageError, naming `source` and the place.
JsonNode parse_json_document(const std::string& text, const std::string& source);

/// Calls `read(key, value)` for each member, with the key as `known` spells it. Throws
/// UsageError, with the line.
void for_each_member(const JsonNode& object, const std::string& source, const std::string& path,
                     const std::vector<std::string>& known,
                     const std::function<void(const std::string&, const JsonNode&)>& read);

}  // namespace portbench::base
