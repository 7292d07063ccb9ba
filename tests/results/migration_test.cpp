#include "portbench/results/codec.hpp"

#include <set>

#include "portbench/results/result_file.hpp"
#include "support/fixtures.hpp"

namespace portbench::test {
namespace {

results::Result released(const std::string& name) {
  return results::read_result(PORTBENCH_SOURCE "/" + name);
}

TEST(Migration, GivesOldCasesTheDescriptionsThatTheirKernelsDeclare) {
  std::set<std::string> kernels;
  for (const char* file :
       {"tests/releases/5b10767/result.json", "tests/releases/5b10767/procurement.json"}) {
    for (const results::CaseResult& old : released(file).cases) {
      const bench::KernelSpec& kernel = catalog().kernel(old.spec.kernel);
      const bench::Description now = bench::describe(kernel, old.spec, kernel.traffic(old.spec));
      EXPECT_EQ(old.about.footprint_bytes, now.footprint_bytes) << old.spec.id;
      bench::Description migrated = old.about;
      if (old.spec.kernel == "resize") migrated.array_bytes = now.array_bytes;  // was not counted
      EXPECT_TRUE(migrated == now) << old.spec.id;
      kernels.insert(old.spec.kernel);
    }
  }
  EXPECT_EQ(kernels.size(), 31);
}

TEST(Migration, FindsTheInjectedFaultAndLeavesNewCasesAlone) {
  results::Result result = released("tests/releases/5b10767/faulty.json");
  EXPECT_EQ(result.cases.at(0).injected_fault, "slow=2");
  result.cases[0].about = {.family = "mine",
                           .merit = bench::Merit::flops_per_second,
                           .role = bench::ImplRole::floor,
                           .flops = 5};
  EXPECT_TRUE(results::parse_result(results::to_json(result)).cases.at(0).about ==
              result.cases[0].about);
}

}  // namespace
}  // namespace portbench::test
