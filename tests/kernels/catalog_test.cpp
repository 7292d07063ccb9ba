#include "support/fixtures.hpp"
#include "support/gpu.hpp"

namespace portbench::test {
namespace {

std::vector<const bench::Check*> quick_checks() {
  std::vector<const bench::Check*> checks;
  for (const bench::Check& check : catalog().checks()) {
    if (check.footprint_bytes == 0) checks.push_back(&check);
  }
  return checks;
}

class Rule : public testing::TestWithParam<const bench::Check*> {};

TEST_P(Rule, Holds) {
  const bench::BackendSpec& backend = catalog().backend(GetParam()->backend);
  if (backend.is_gpu) {
    SKIP_WITHOUT_GPU();
  }
  EXPECT_NO_THROW(GetParam()->run(*backend.open({})));
}

INSTANTIATE_TEST_SUITE_P(Library, Rule, testing::ValuesIn(quick_checks()), [](const auto& rule) {
  std::string name = rule.param->name + "_on_" + rule.param->backend;
  std::ranges::replace(name, '/', '_');
  return name;
});

TEST(Traffic, CountsWhatMustBeReadAndWritten) {
  const std::map<std::string, std::int64_t> bytes{{"axpby", 21600},
                                                  {"scale", 14400},
                                                  {"dot", 14400},
                                                  {"dot_self", 7200},
                                                  {"chain", 36000},
                                                  {"copy", 14400},
                                                  {"mul", 14400},
                                                  {"add", 21600},
                                                  {"triad", 21600},
                                                  {"launch", 0},
                                                  {"fill", 7200},
                                                  {"gather", 18000},
                                                  {"scatter", 25200},
                                                  {"handle_copy", 0},
                                                  {"transfer", 7200},
                                                  {"relayout", 14400},
                                                  {"resize", (900 + 1013) * 8},
                                                  {"subview", 9000},
                                                  {"small_matrix", 8000}};
  for (const char* layout : {"right", "stride"}) {
    for (const auto& [kernel, expected] : bytes) {
      const std::string shape =
          kernel == "subview" ? "9x25x4" : (kernel == "small_matrix" ? "4x25x3x3" : "900");
      const auto cases = cases_of(plan_for(base::join(
          {"backend=serial kernel=", kernel, " layout=", layout, " extents=", shape}, "")));
      EXPECT_EQ(cases.at(0).traffic.bytes, expected) << kernel;
    }
  }
}

}  // namespace
}  // namespace portbench::test
