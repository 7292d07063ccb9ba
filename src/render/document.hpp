#pragma once

#include <string>
#include <string_view>
#include <vector>

// What a report says, apart from how a terminal or Markdown shows it.
namespace portbench::render {

inline constexpr std::size_t page_columns = 100;
inline constexpr std::size_t column_gap = 2;

enum class Tone { plain, good, bad, faint };

struct Cell {
  std::string text;
  Tone tone = Tone::plain;
};

struct Column {
  std::string title;
  bool numeric = false;
};

struct Row {
  std::vector<Cell> cells;
  std::string section;  ///< a heading goes above each row where this changes
  std::string remark;   ///< shown with the row, on lines of its own
};

struct Fact {
  std::string name;
  std::string text;
};

struct Note {
  std::string text;
  std::string command;  ///< shown below it on one line, however long, so that it can be copied
};

struct Document {
  std::vector<Fact> facts;
  std::string heading;
  std::vector<Column> columns;
  std::vector<Row> rows;
  std::vector<Document> parts;  ///< further tables, each with its own columns
  std::vector<Note> notes;
  std::vector<std::string> findings;  ///< a list that ends the document
};

void drop_empty_columns(Document& document);

/// In characters, for UTF-8.
std::size_t text_width(std::string_view text);

/// With spaces for control characters, so that a user's text cannot steer a terminal or break a
/// row.
std::string printable(std::string_view text);

/// Printable, and inert in XML and HTML, between tags or in double quotes.
std::string escape_markup(std::string_view text);

std::string to_terminal(const Document& document, bool colour);
std::string to_markdown(const Document& document);

}  // namespace portbench::render
