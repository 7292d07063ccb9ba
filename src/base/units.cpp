#include "portbench/base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "portbench/base/text.hpp"

namespace portbench::base {
namespace {

/// Less of a cost is better, and more of a gain. Work becomes a gain once it is divided by a cost.
enum class Role { none, work, cost, gain };

struct Term {
  std::string dimension;
  Role role = Role::none;
  double factor = 1;
};

/// By their spellings in lower case, each of which may also take an s.
const std::map<std::string, Term> terms = [] {
  using enum Role;
  const std::vector<std::pair<const char*, Term>> table{
      {"s sec second", {"s", cost}},
      {"minute", {"s", cost, 60}},
      {"hour", {"s", cost, 3600}},
      {"day", {"s", none, 86400}},
      {"byte", {"B", work}},
      {"bit", {"B", work, 0.125}},
      {"flop", {"FLOP", work}},
      {"item element elem", {"items", work}},
      {"run", {"runs", work}},
      {"op operation", {"ops", work}},
      {"req request", {"requests", work}},
      {"tok token", {"tokens", work}},
      {"joule", {"J", cost}},
      {"watt", {"W", cost}},
      {"hz", {"Hz", gain}},
      {"hertz", {"Hz"}},
      {"celsius", {"°C"}},
      {"bps", {"B/s", gain, 0.125}},
      {"qps rps", {"requests/s", gain}},
      {"iops tps fps lups", {"ops/s", gain}},
      {"throughput bandwidth speedup", {"", gain}},
      {"time took cost runtime walltime wall elapsed duration latency rss memory heap", {"", cost}},
      {"cycle instruction alloc allocation error failure misses fault drop timeout retries stall "
       "leak warning switches pause",
       {"", cost}}};
  std::map<std::string, Term> all{{"b", {"B", work}}};
  for (const auto& [spellings, term] : table) {
    for (const std::string& spelling : split(spellings, ' '))
      all.insert({{spelling, term}, {spelling + "s", term}});
  }
  all.erase("ss");
  return all;
}();

using Prefixes = std::vector<std::pair<std::string, double>>;
const Prefixes fractions{{"m", 1e-3}, {"u", 1e-6}, {"n", 1e-9}};
const Prefixes multiples{{"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}, {"P", 1e15}};
const Prefixes binary_multiples{{"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30},
                                {"Ti", 0x1p40}, {"Pi", 0x1p50}, {"Ei", 0x1p60}};

Term term_named(std::string_view text) {
  static const std::map<std::string, std::string> symbols{
      {"min", "minute"}, {"h", "hour"}, {"j", "joule"}, {"w", "watt"}, {"kw", "kwatt"}};
  std::string word =
      replaced(replaced(replaced(lower_case(text), "\u00B5", "u"), "\u03BC", "u"), " ", "");
  if (symbols.contains(word)) word = symbols.at(word);
  if (word == "kiops") word = "ktps";  // which would read as Ki and ops
  if (terms.contains(word)) return terms.at(word);
  for (const Prefixes* prefixes : {&fractions, &binary_multiples, &multiples}) {
    for (const auto& [prefix, factor] : *prefixes) {
      const auto found = word.starts_with(lower_case(prefix))
                             ? terms.find(word.substr(prefix.size()))
                             : terms.end();
      if (found == terms.end() || found->second.dimension.empty() ||
          (found->second.dimension == "s") != (prefixes == &fractions))
        continue;
      Term term = found->second;
      term.factor *= factor;
      // Letter case alone tells bits from bytes. With a prefix, flops are always a rate.
      if (text.ends_with('b') && text.front() != word.front()) term.factor /= 8;
      if (text.ends_with("Bps")) term.factor *= 8;
      return found->first == "flops" ? Term{"FLOP/s", Role::gain, factor} : term;
    }
  }
  return {word};
}

Term quotient_named(std::string_view text) {
  const std::size_t mark = text.rfind('/');
  if (mark == std::string_view::npos || text.size() > 64) return term_named(text);
  Term above = quotient_named(trim(text.substr(0, mark)));
  const Term below = term_named(trim(text.substr(mark + 1)));
  const bool is_per_time = below.dimension == "s";
  // As ns/day is, which may be the time that was simulated or the time that it took.
  if (above.dimension == "s" && is_per_time && below.role == Role::none) return {lower_case(text)};
  if (is_per_time && above.dimension == "FLOP/s") return above;
  Term term{above.dimension + "/" + below.dimension, Role::none, above.factor / below.factor};
  if (is_per_time || below.role == Role::cost) {
    if (above.role != Role::cost && (is_per_time || above.role != Role::none))
      term.role = Role::gain;
  } else if (above.role == Role::cost || (above.dimension == "B" && below.dimension != "B")) {
    term.role = Role::cost;
  }
  return term;
}

Unit unit_for(std::string name, const Term& term) {
  constexpr std::array directions{Better::unknown, Better::unknown, Better::lower, Better::higher};
  return {std::move(name), term.dimension, term.factor,
          directions[static_cast<std::size_t>(term.role)]};
}

/// Its words without those such as `mean` and `p99`. A quotient is one word.
std::vector<std::string> words_of_name(std::string_view name) {
  static const std::vector<std::string> statistics =
      split("mean avg average median min max best", ' ');
  const auto is_lower = [&](std::size_t at) {
    return at < name.size() && name[at] >= 'a' && name[at] <= 'z';
  };
  std::string spaced;
  for (std::size_t at = 0; at < name.size(); ++at)
    spaced
        .append(is_lower(at - 1) && !is_lower(at) && is_lower(at + 1) && name[at] != '/' ? " " : "")
        .push_back(name[at]);
  const std::string plain =
      join(words_in(replaced(replaced(spaced, "\u00B5", "u"), "\u03BC", "u"), "/"), " ");
  std::vector<std::string> words = split(replaced(replaced(plain, " / ", "/"), " per ", "/"), ' ');
  std::erase_if(words, [](const std::string& word) {
    return contains(statistics, word) || (word.starts_with('p') && to_number(word.substr(1)));
  });
  return words;
}

}  // namespace

Unit unit_named(std::string_view text) {
  return unit_for(std::string(trim(text)), quotient_named(trim(text)));
}

Unit unit_in_name(std::string_view name) {
  const std::size_t open = name.find_last_of("([");
  if (open != std::string_view::npos && (name.ends_with(')') || name.ends_with(']'))) {
    const Unit stated = unit_named(name.substr(open + 1, name.size() - open - 2));
    if (stated.better != Better::unknown) return stated;
  }
  const std::vector<std::string> words = words_of_name(name);
  if (words.empty() || (words.back().size() == 1 && words.back() != "s")) return {};
  const std::string& last = words.back();
  Term term = quotient_named(last);
  const Term before = words.size() > 1 ? term_named(words.rbegin()[1]) : Term{"", Role::cost};
  const bool is_noun = before.dimension.empty() && words.size() > 1;
  // `ops_ms` and `tok_s` may be times or rates.
  const bool may_be_rate = last == "s" || last == "sec"
                               ? before.role != Role::cost
                               : before.role == Role::gain || (before.role == Role::work &&
                                                               words.rbegin()[1].ends_with('s'));
  if (term.dimension == "s" && may_be_rate) return {};
  if (term.dimension == "B" && is_noun) term.role = before.role;
  if (term.role == Role::none && term.dimension == last) return {};
  return unit_for(term.dimension.empty() ? "" : (term.factor == 1 ? term.dimension : last), term);
}

std::vector<Unit> units_of(const std::string& dimension) {
  std::vector<Unit> units{unit_named(dimension)};
  const auto add = [&](const Prefixes& prefixes) {
    const std::string gap = dimension != "s" && dimension == lower_case(dimension) ? " " : "";
    for (const auto& [prefix, factor] : prefixes)
      units.push_back({join({prefix, dimension}, gap), dimension, factor, units.front().better});
  };
  add(dimension == "s" ? fractions : multiples);
  if (dimension.starts_with('B')) add(binary_multiples);
  if (dimension == "s") units.insert(units.end(), {unit_named("min"), unit_named("h")});
  return units;
}

Unit fitting_unit(double value, const std::string& dimension) {
  std::vector<Unit> units = units_of(dimension);
  std::erase_if(units, [&](const Unit& unit) {
    const bool is_binary = unit.name.substr(1).starts_with("iB");
    return unit.factor > 1 && (dimension == "s" || is_binary != (dimension == "B"));
  });
  std::ranges::sort(units, std::greater(), &Unit::factor);
  return *std::find_if(units.begin(), units.end() - 1,
                       [&](const Unit& unit) { return unit.of(value) >= 0.9995; });
}

std::string number_text(double value, int digits) {
  if (value >= 1e7 || value < 0.9995) return fmt::format("{:.{}g}", value, digits);
  return fmt::format("{:.{}f}", value, digits - (value < 9.995 ? 1 : (value < 99.95 ? 2 : 3)));
}

std::string quantity_text(double value, const Unit& unit, int digits) {
  return number_text(unit.of(value), digits) + (unit.name.empty() ? "" : " ") + unit.name;
}

std::string format_bytes(std::int64_t bytes) {
  const auto value = static_cast<double>(bytes);
  const Unit unit = fitting_unit(value, "B");
  return unit.of(value) == std::floor(unit.of(value))
             ? fmt::format("{} {}", unit.of(value), unit.name)
             : quantity_text(value, unit);
}

std::string format_seconds(double seconds) {
  return quantity_text(seconds, fitting_unit(seconds, "s"));
}

std::string format_port_rate(double bytes_per_second) {
  return fmt::format("{:g} Gb/s", bytes_per_second * 8e-9);
}

}  // namespace portbench::base
