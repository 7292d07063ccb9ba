#include "portbench/base/privacy.hpp"

#include <unistd.h>
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <set>

#include "portbench/base/text.hpp"

namespace portbench::base {
namespace {

constexpr std::string_view mask = "***";

/// In reverse order, so that one that starts another is masked after it.
std::set<std::string, std::greater<>> known_secrets;

bool is_name_character(unsigned char c) {
  return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
}

bool names_secret(std::string_view name) {
  static const std::vector<std::string> endings = split(
      "token secret password passwd passphrase credential credentials apikey accesskey secretkey "
      "privatekey authkey licensekey authorization cookie",
      ' ');
  const std::vector<std::string> words = words_in(name);
  if (words.empty()) return false;
  const std::string joined = join(words, "");
  const bool is_variable = name != lower_case(name) && words.size() > 1;
  return std::ranges::any_of(endings,
                             [&](const std::string& ending) { return joined.ends_with(ending); }) ||
         contains(words, "secret") || words.back() == "auth" ||
         (is_variable && contains(split("key pass pat pwd", ' '), words.back()));
}

/// The secret after the name that ends at `end`, or nothing.
std::string_view secret_after(std::string_view text, std::size_t start, std::size_t end) {
  const std::string_view name = text.substr(start, end - start);
  std::string_view rest = text.substr(end);
  if (rest.starts_with("://")) {
    rest = rest.substr(3, rest.find_first_of("/ @", 3) - 2);
    return rest.ends_with('@') ? rest.substr(0, rest.size() - 1) : "";
  }
  const char before = start > 0 ? text[start - 1] : ' ';
  const bool is_header = rest.starts_with(": ") && (before == '"' || before == '\'');
  const bool is_flag = (name.starts_with('-') || name == "Bearer") && rest.starts_with(' ') &&
                       !rest.starts_with(" -");
  // After a slash stands a benchmark's parameter, as in lex/token=number.
  const bool has_value = is_header || is_flag || (rest.starts_with('=') && before != '/');
  if (!has_value || (name != "Bearer" && !names_secret(name))) return {};
  rest.remove_prefix(is_header ? 2 : 1);
  if (is_header) return rest.substr(0, rest.find(before));
  if (rest.starts_with('"') || rest.starts_with('\''))
    return rest.substr(1, rest.find(rest.front(), 1) - 1);
  return rest.substr(0, rest.find_first_of(" \t\n&'\""));
}

/// Of the home folder with which `path` starts; 0 if it has none.
std::size_t length_of_home(std::string_view path) {
  static const std::string own = [] {
    const char* const home = std::getenv("HOME");
    const std::string_view folder = home == nullptr ? "" : home;
    return std::string(folder.substr(0, folder.find_last_not_of('/') + 1)) + "/";
  }();
  if (own.size() > 1 && path.starts_with(own)) return own.size() - 1;
  const std::size_t end =
      path.starts_with("/home/") ? path.find_first_of("/ ", 6) : std::string_view::npos;
  return end != std::string_view::npos && path[end] == '/' ? end : 0;
}

std::string masked(std::string_view text, const std::function<void(std::string_view)>& found) {
  std::string result;
  bool is_in_word = false;  // and not after a flag such as -I
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end =
        std::find_if_not(text.begin() + at, text.end(), is_name_character) - text.begin();
    if (end == at) {
      const std::size_t home = text[at] == '/' && !is_in_word ? length_of_home(text.substr(at)) : 0;
      result += home > 0 ? '~' : text[at];
      is_in_word = home > 0 || text[at] == '~';
      at += std::max<std::size_t>(home, 1);
      continue;
    }
    is_in_word = text[at] != '-';
    const std::string_view secret = secret_after(text, at, end);
    const std::size_t shown = secret.empty() ? end : &secret.front() - &text.front();
    result.append(text.substr(at, shown - at)).append(secret.empty() ? "" : mask);
    if (found && !secret.empty()) found(secret);
    at = shown + secret.size();
  }
  return result;
}

}  // namespace

std::string shareable(std::string_view text) {
  std::string result(text);
  for (const std::string& secret : known_secrets) {
    if (result.find(secret) != std::string::npos) result = replaced(result, secret, mask);
  }
  return result.find_first_of("/= ") == std::string::npos ? result : masked(result, {});
}

std::string shareable_value(const std::string& name, const std::string& value) {
  const auto is_long_and_mixed = [](const std::string& word) {
    return word.size() >= 16 && word.find_first_of("0123456789") != std::string::npos &&
           !to_number(word);
  };
  const bool is_secret =
      names_secret(name) ||
      (!value.starts_with('/') && std::ranges::any_of(words_in(value), is_long_and_mixed));
  return is_secret ? std::string(mask) : shareable(value);
}

// A shorter value would also be found in ordinary words.
void note_secrets(std::string_view command) {
  masked(command, [](std::string_view secret) {
    if (secret.size() >= 6) known_secrets.emplace(secret);
  });
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable(*entry);
    const std::size_t equals = variable.find('=');
    if (equals != std::string_view::npos && variable.size() - equals > 12 &&
        names_secret(variable.substr(0, equals)))
      known_secrets.emplace(variable.substr(equals + 1));
  }
}

}  // namespace portbench::base
