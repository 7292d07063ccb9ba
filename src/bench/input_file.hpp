#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace portbench::bench {

inline constexpr int max_nesting = 64;

/// The whole of a user's file. Throws UsageError if it cannot be read or is over the limit; `what`
/// names its kind, such as "config".
std::string read_input(const std::filesystem::path& path, std::string_view what,
                       std::int64_t limit_bytes);

/// A JSON parser's message without the parser's own error code.
std::string without_error_code(std::string_view message);

}  // namespace portbench::bench
