#include <bit>
#include <utility>

#include "portbench/bench/axis.hpp"
#include "portbench/run/report.hpp"

namespace portbench::run {
namespace {

using bench::Case;

/// With the gap before it.
std::size_t column_width(const std::string& title, const std::vector<std::string>& values) {
  std::size_t widest = render::text_width(title);
  for (const std::string& value : values) widest = std::max(widest, render::text_width(value));
  return widest + render::column_gap;
}

/// Empty where the case lacks the axis.
struct Axis {
  std::string title;
  std::string label;  ///< what goes before its value in a heading
  std::vector<std::string> values;
  bool quiet_default = false;  ///< its usual value is not worth a word in the heading

  std::size_t width() const { return column_width(title, values); }
};

/// As asked; where that depends on the machine, the bytes an array that it came to.
std::string size_text(const Case& spec) {
  if (spec.size != "auto" && !spec.size.ends_with('%')) return spec.size;
  if (spec.type.empty()) {
    const auto count = static_cast<std::uint64_t>(spec.elements());
    return count > 1024 && std::has_single_bit(count) ? fmt::format("2^{}", std::countr_zero(count))
                                                      : std::to_string(count);
  }
  const double bytes = static_cast<double>(spec.elements()) * bench::element_bytes(spec.type);
  std::string text = base::format_bytes(static_cast<std::int64_t>(std::min(bytes, 0x1p62)));
  std::erase(text, ' ');
  return text;
}

/// Outermost first, as plans are ordered.
std::vector<Axis> axes_of(const std::vector<const Case*>& cases) {
  std::vector<Axis> axes;
  const auto add = [&](const char* title, const char* label, const auto& value_of,
                       bool quiet = false) {
    axes.push_back({title, label, mapped(cases, [&](auto* c) { return value_of(*c); }), quiet});
  };
  const auto named = [](const char* axis) {
    return [axis](const Case& c) { return bench::axis_value(c, axis); };
  };
  add("backend", "", named("backend"));
  add("threads", "threads ", named("threads"));
  add("GPU", "GPU ", named("device"));
  add("kernel", "", [](const Case& c) { return c.kernel.empty() ? c.id : c.kernel; });
  add("type", "", named("type"));
  add("layout", "layout ", named("layout"));
  add("params", "", [](const Case& c) { return assignments(c.params); });
  add("rank", "rank ", named("rank"));
  add("size", "size ", size_text);
  add("cache", "cache ", named("cache"), true);
  add("offset", "offset ", named("offset"), true);
  add("traits", "traits ", named("traits"), true);
  add("impl", "", named("impl"));
  return axes;
}

/// The one value that all cases with this axis share, "" if none has it; nothing if it varies.
std::optional<std::string> common_value(const Axis& axis) {
  std::string common;
  for (const std::string& value : axis.values) {
    if (common.empty()) common = value;
    if (!value.empty() && value != common) return std::nullopt;
  }
  return common;
}

/// Threads and GPUs belong to one back end, which a heading names if the table has others.
std::string scope_of(const Axis& axis, const std::string& common,
                     const std::vector<const Case*>& cases) {
  if ((axis.title != "threads" && axis.title != "GPU") || !base::contains(axis.values, ""))
    return {};
  return " on " + cases[std::ranges::find(axis.values, common) - axis.values.begin()]->backend;
}

void move_to_remarks(const Axis& axis, std::vector<render::Row>& rows) {
  for (std::size_t r = 0; r < rows.size(); ++r) {
    if (!axis.values[r].empty())
      rows[r].remark.insert(0, axis.values[r] + (rows[r].remark.empty() ? "" : "; "));
  }
}

}  // namespace

bool add_axes(render::Document& document, const std::vector<const Case*>& cases,
              const std::vector<std::string>& ranks) {
  std::vector<Axis> axes = axes_of(cases);
  axes.push_back({"MPI rank", "MPI rank ", ranks});
  std::vector<Axis> varying;
  std::vector<std::string> heading;
  for (Axis& axis : axes) {
    const auto common = common_value(axis);
    // Parameters belong to some kernels only, so in the heading they would speak for the others.
    if (!common ||
        (axis.title == "params" && !common->empty() && base::contains(axis.values, ""))) {
      varying.push_back(std::move(axis));
    } else if (!common->empty() &&
               !(axis.quiet_default && (*common == "none" || *common == "warm"))) {
      heading.push_back(axis.label + *common + scope_of(axis, *common, cases));
    }
  }
  document.heading = base::join(heading, ", ");

  std::size_t width = 0;
  for (std::size_t c = 0; c < document.columns.size(); ++c) {
    const auto cells = mapped(document.rows, [&](const auto& row) { return row.cells[c].text; });
    width += column_width(document.columns[c].title, cells) - (c == 0 ? render::column_gap : 0);
  }
  for (const Axis& axis : varying) width += axis.width();
  const bool fits = width <= render::page_columns;
  // Parameters are wide, and mostly empty. As sections they would cut the table into single rows.
  const auto params = std::ranges::find(varying, "params", &Axis::title);
  if (width > render::page_columns && params != varying.end()) {
    move_to_remarks(*params, document.rows);
    width -= params->width();
    varying.erase(params);
  }
  std::ptrdiff_t columns = 0;
  for (const Axis& axis : varying) {
    const bool as_section = width > render::page_columns;
    if (as_section) width -= axis.width();
    for (std::size_t r = 0; r < document.rows.size(); ++r) {
      render::Row& row = document.rows[r];
      if (!as_section) {
        row.cells.insert(row.cells.begin() + columns, {axis.values[r]});
      } else if (!axis.values[r].empty()) {
        row.section +=
            fmt::format("{}{}{}", row.section.empty() ? "" : ", ", axis.label, axis.values[r]);
      }
    }
    if (!as_section) document.columns.insert(document.columns.begin() + columns++, {axis.title});
  }
  for (const auto& section :
       results::grouped(std::exchange(document.rows, {}), &render::Row::section))
    document.rows.insert(document.rows.end(), section.begin(), section.end());
  return fits;
}

}  // namespace portbench::run
