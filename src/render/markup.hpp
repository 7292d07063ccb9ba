#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace portbench::render {

/// Markup. Users' text gets into it only through `text`, so it stays text.
struct Html {
  std::string source;

  Html& operator+=(const Html& more) {
    source += more.source;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) { return first += second; }
  bool empty() const { return source.empty(); }
};

Html text(std::string_view unsafe);

/// `attributes` are the caller's own, and hold no user's text.
Html element(std::string_view name, const Html& content, std::string_view attributes = "");

inline Html paragraph(std::string_view unsafe) { return element("p", text(unsafe)); }

/// The first cell of each row is its heading.
Html table(const std::vector<std::string>& titles, const std::vector<std::vector<Html>>& rows,
           std::string_view style = "figures");

/// At most `most` items, and how many more there are.
Html list(const std::vector<std::string>& items, std::size_t most);

/// Nothing if there is no content.
Html section(std::string_view title, std::string_view introduction, const Html& content);

/// Side by side, as far as the page is wide. At most 24.
Html gallery(const std::vector<Html>& figures);

/// The whole document around `body`.
std::string document_with(const std::string& title, const Html& body);

}  // namespace portbench::render
