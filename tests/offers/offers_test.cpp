#include "support/nodes.hpp"
#include "support/process.hpp"
#include "support/verdicts.hpp"

namespace portbench::test {
namespace {

class Offers : public Program {
 protected:
  void SetUp() override {
    folder.write("eight.json", results::to_json(node_like("h100", "eight", 8)));
    folder.write("four.json", results::to_json(node_like("h200", "four", 4)));
  }

  nlohmann::json offers(const std::string& arguments) const {
    return json_of(run("report --format json " + arguments)).at("offers");
  }
};

TEST_F(Offers, AreWholeNodesUnderTheSitesWeights) {
  const std::string both = "eight.json four.json --price eight=300000 --price four=180000 ";
  const nlohmann::json by_bandwidth = offers(both + "--weight triad=1");
  EXPECT_EQ(by_bandwidth[0]["label"], "four");
  EXPECT_NEAR(by_bandwidth[1]["value"], (8 * 3057 / 300.0) / (4 * 4442 / 180.0), 1e-3);
  const nlohmann::json by_matrix = offers(both + "--weight gemm=1");
  EXPECT_EQ(by_matrix[0]["label"], "eight");
  EXPECT_EQ(by_matrix[0]["gpus"], 8);
  EXPECT_NEAR(by_matrix[1]["speed"], 4 * 57335.0 / (8 * 56984), 1e-3);
  EXPECT_NEAR(offers(both + "--weight bf16=1")[1]["speed"], 4 * 762347.0 / (8 * 732246), 1e-3);
}

TEST_F(Offers, CountTheirNodesAndTheirEnergy) {
  const nlohmann::json all = offers(
      "eight.json four.json --price eight=1000 --price four=1000 --nodes four=10 --watts "
      "eight=10000 --watts four=1000 --energy-price 0.25 --years 2");
  EXPECT_EQ(all[0]["label"], "four");
  EXPECT_EQ(all[0]["speed"], 1);
  EXPECT_EQ(all[0]["price"], 10'000);
  EXPECT_DOUBLE_EQ(all[0]["energy_cost"], 10 * 1 * 8766 * 2 * 0.25);
  EXPECT_EQ(run("report eight.json " PORTBENCH_SOURCE
                "/results/procurement-epyc-vm.json --energy-price 0.2")
                .code,
            2);
}

TEST_F(Offers, KeepTheirRatioWhenAThirdIsAdded) {
  const std::string gpus = PORTBENCH_SOURCE "/results/procurement-h100.json " PORTBENCH_SOURCE
                                            "/results/procurement-h200.json ";
  EXPECT_EQ(offers(gpus)[1]["speed"],
            offers(gpus + PORTBENCH_SOURCE "/results/procurement-epyc-vm.json")[1]["speed"]);
}

TEST_F(Offers, StayApartUnderOneNameAndAreNotRankedOnOneThread) {
  for (const auto& [file, name] : {std::pair{"a.json", "h100"}, {"b.json", "h200"}}) {
    results::Result node = node_like(name, "localhost", 1);
    node.machine.gpus[0].uuid += name;
    folder.write(file, results::to_json(node));
  }
  EXPECT_EQ(offers("a.json b.json").size(), 2);
  results::Result cpu = reference_result("epyc-vm");
  folder.write("whole.json", results::to_json(cpu));
  cpu.machine.label = "held";
  cpu.run.started.clear();
  for (results::CaseResult& each : cpu.cases) each.spec.threads = 1;
  folder.write("held.json", results::to_json(cpu));
  EXPECT_THAT(run("report whole.json held.json").out, HasSubstr("did not do the same work"));
  EXPECT_THAT(run("spec held.json").err, HasSubstr("only 1 of 2 cores"));
}

}  // namespace
}  // namespace portbench::test
