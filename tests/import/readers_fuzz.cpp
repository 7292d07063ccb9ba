// libFuzzer's entry for the readers of other tools' files. scripts/fuzz.sh builds and runs it.
#include <cstdint>
#include <cstdlib>

#include "portbench/base/errors.hpp"
#include "portbench/import/recognition.hpp"
#include "portbench/results/result_file.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace portbench;
  std::optional<results::Result> result;
  try {
    result = imports::parse_known_result({reinterpret_cast<const char*>(data), size});
  } catch (const base::UsageError&) {
    return 0;
  }
  if (!result || result->cases.size() > 40) return 0;
  // What was read must open again as a result file, whole.
  const results::Result again = results::parse_result(results::to_json(*result));
  if (again.cases.size() != result->cases.size() || again.unread.size() != result->unread.size())
    std::abort();
  return 0;
}
