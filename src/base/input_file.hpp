#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "portbench/base/errors.hpp"

namespace portbench::base {

inline constexpr int max_nesting = 64;
inline constexpr std::int64_t max_line_bytes = 1 << 20;

/// The whole of a user's file. Throws UsageError if it cannot be read or is over the limit; `what`
/// names its kind, such as "config".
std::string read_input(const std::filesystem::path& path, std::string_view what,
                       std::int64_t limit_bytes);

/// Without its byte-order mark. Throws UsageError if it is not UTF-8.
std::string_view utf8_text(std::string_view bytes);

/// For a log or a table. Throws UsageError.
void require_short_lines(std::string_view text);

/// `read()`, with the place put before any complaint.
template <class Read>
auto at_place(const std::string& place, const Read& read) {
  try {
    return read();
  } catch (const UsageError& error) {
    throw UsageError(place + ": " + error.what());
  }
}

/// A JSON parser's message without the parser's own error code.
std::string without_error_code(std::string_view message);

}  // namespace portbench::base
