#include "portbench/import/file_names.hpp"

#include <array>
#include <regex>

#include "portbench/base/text.hpp"
#include "portbench/import/columns.hpp"

namespace portbench::imports {
namespace {

const std::regex date(
    R"((?:^|\D)(20\d\d)([-_./]?)([01]\d)\2([0-3]\d))"
    R"((?:[-_T ]?([0-2]\d)[-_:.h]?([0-5]\d)(?:[-_:.]?([0-5]\d))?Z?)?(?![\da-f]))");
const std::regex commit(R"((?:^|[\W_])g?((?=\d*[a-f])[\da-f]{7,})(?![^\W_]))");

}  // namespace

std::optional<double> time_in_name(const std::string& path) {
  std::optional<double> last;
  for (std::sregex_iterator found(path.begin(), path.end(), date), end; found != end; ++found) {
    const char* const clock = (*found)[7].matched ? " $5:$6:$7" : " $5:$6";
    last = read_time(found->format("$1-$3-$4") + ((*found)[5].matched ? found->format(clock) : ""));
  }
  return last;
}

std::string commit_in_name(const std::string& path) {
  std::string last;
  for (std::sregex_iterator found(path.begin(), path.end(), commit), end; found != end; ++found)
    last = (*found)[1];
  return last;
}

bool has_other_date(const std::string& path) {
  static const std::regex other(
      R"((^|\D)\d\d?[-_.]\d\d?[-_.]20\d\d(?!\d)|(^|[^a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))"
      R"((uary|ruary|ch|il|e|y|ust|tember|ober|ember)?(?![a-z]))",
      std::regex::icase);
  return std::regex_search(path, other);
}

std::string variant_in_name(const std::string& path, Counting counting) {
  static const std::regex separator(R"([-_/ ]+|\.(?!\d))");
  static const std::array counters{std::regex("$^"), std::regex(R"((^| )\d+(?= |$))"),
                                   std::regex(R"(\d+(?=\D*$))"), std::regex(R"(^(\D*)\d+)"),
                                   std::regex(R"(\d+)")};
  const std::string rest = std::regex_replace(
      std::regex_replace(std::regex_replace(path, commit, " "), date, " "), separator, " ");
  std::vector<std::string> words = base::split(
      std::regex_replace(rest, counters[static_cast<std::size_t>(counting)], "$1"), ' ');
  std::erase(words, "");
  return base::join(words, " ");
}

}  // namespace portbench::imports
