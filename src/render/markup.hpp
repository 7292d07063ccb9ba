#pragma once

#include <string>
#include <string_view>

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

/// Printable, and inert in XML and HTML, between tags or in double quotes.
Html text(std::string_view unsafe);

/// `attributes` are the caller's own, and hold no user's text.
Html element(std::string_view name, const Html& content, std::string_view attributes = "");

}  // namespace portbench::render
