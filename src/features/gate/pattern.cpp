#include "portbench/gate/pattern.hpp"

#include <boost/iterator/iterator_adaptor.hpp>
#include <regex>

#include "portbench/base/errors.hpp"

namespace portbench::gate {
namespace {

struct Steps {
  const std::function<void()>& check;
  std::size_t count = 0;
};

/// A search has no limit of its own, so its reading of the text is where it can be stopped.
class Cursor : public boost::iterator_adaptor<Cursor, const char*> {
 public:
  Cursor() : iterator_adaptor_(nullptr) {}
  Cursor(const char* at, Steps& steps) : iterator_adaptor_(at), steps_(&steps) {}

 private:
  friend class boost::iterator_core_access;

  const char& dereference() const {
    if (++steps_->count % 65536 == 0) steps_->check();
    return *base();
  }

  Steps* steps_ = nullptr;
};

}  // namespace

struct Pattern::Compiled {
  std::regex expression;
};

Pattern::Pattern(const std::string& flag, const std::string& expression, std::size_t groups) {
  try {
    compiled_ = std::make_shared<Compiled>(
        Compiled{std::regex(expression, std::regex::ECMAScript | std::regex::multiline)});
  } catch (const std::regex_error& error) {
    throw base::UsageError(flag + ": '" + expression +
                           "' is no regular expression: " + error.what());
  }
  if (compiled_->expression.mark_count() < groups)
    throw base::UsageError(
        flag +
        (groups == 1
             ? ": put the number in parentheses, as in 'Triad: +([0-9.]+)'"
             : R"(: put the name and the number in parentheses, as in 'phase (\w+): (\S+)')"));
}

// std::regex recurses once for each character that it matches, so it is shown a window at a time. A
// match counts if it starts in the window's first half, and so may be as long as the second.
std::vector<Pattern::Match> Pattern::matches(std::string_view text,
                                             const std::function<void()>& check) const {
  constexpr std::size_t half_window = 2048;
  using namespace std::regex_constants;
  Steps steps{check};
  const char* const start = std::to_address(text.begin());
  std::vector<Match> all;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(at + 2 * half_window, text.size());
    const match_flag_type flags = (at > 0 ? match_prev_avail : match_default) |
                                  (end < text.size() ? match_not_eol : match_default) |
                                  match_not_null;
    std::match_results<Cursor> found;
    if (!std::regex_search(Cursor(start + at, steps), Cursor(start + end, steps), found,
                           compiled_->expression, flags) ||
        static_cast<std::size_t>(found.position()) >= half_window) {
      at += half_window;
      continue;
    }
    Match& match = all.emplace_back();
    for (const auto& group : found) match.emplace_back(group.first.base(), group.second.base());
    at += found.position() + found.length();
  }
  return all;
}

}  // namespace portbench::gate
