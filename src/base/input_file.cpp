#include "portbench/base/input_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "portbench/base/errors.hpp"
#include "portbench/base/units.hpp"

namespace portbench::base {

std::string read_input(const std::filesystem::path& path, std::string_view what,
                       std::int64_t limit_bytes) {
  const auto unreadable = [&] {
    return UsageError(fmt::format("cannot read the {} {}: {}", what, path.string(),
                                  std::generic_category().message(errno)));
  };
  const auto require_within_limit = [&](std::uintmax_t bytes) {
    if (bytes <= static_cast<std::uintmax_t>(limit_bytes)) return;
    throw UsageError(fmt::format("{} is over the limit of {} for a {}", path.string(),
                                 format_bytes(limit_bytes), what));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) throw unreadable();
  if (std::filesystem::is_regular_file(path))
    require_within_limit(std::filesystem::file_size(path));
  std::string text;
  std::array<char, 65536> block{};
  while (std::feof(file.get()) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) throw unreadable();
    require_within_limit(text.size());  // a pipe tells no size beforehand
  }
  return text;
}

std::string_view utf8_text(std::string_view bytes) {
  using Utf8 = boost::locale::utf::utf_traits<char>;
  for (const auto* next = bytes.begin(); next != bytes.end();) {
    const auto code = Utf8::decode(next, bytes.end());
    if (code != 0 && boost::locale::utf::is_valid_codepoint(code)) continue;
    throw UsageError(fmt::format("line {} is not text in UTF-8; save the file in that encoding",
                                 1 + std::count(bytes.begin(), next, '\n')));
  }
  return bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

void require_short_lines(std::string_view text) {
  for (std::size_t at = 0; text.size() - at > max_line_bytes;) {
    const std::size_t end = text.substr(at, max_line_bytes + 1).find_last_of("\r\n");
    if (end == std::string_view::npos)
      throw UsageError(fmt::format("line {} is over the limit of {} for a line",
                                   1 + std::ranges::count(text.substr(0, at), '\n'),
                                   format_bytes(max_line_bytes)));
    at += end + 1;
  }
}

std::string without_error_code(std::string_view message) {
  constexpr std::size_t longest = 240;  // the message quotes the input, however long
  const std::size_t end = message.starts_with('[') ? message.find("] ") : std::string_view::npos;
  return std::string(message.substr(end == std::string_view::npos ? 0 : end + 2, longest));
}

}  // namespace portbench::base
