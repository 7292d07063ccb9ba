#include "support/nodes.hpp"
#include "support/deliveries.hpp"
#include "support/verdicts.hpp"

namespace portbench::test {
namespace {

class Cluster : public Deliveries {
 protected:
  void save(const results::Result& node, const std::string& place = "nodes/") const {
    folder.write(place + node.machine.host + ".json", results::to_json(node));
  }

  std::vector<std::string> bad_nodes(const std::string& arguments) const {
    std::vector<std::string> hosts;
    const nlohmann::json verdict = json_of(run("accept " + arguments + " --format json"));
    for (const auto& node : verdict.at("nodes")) {
      if (node.at("verdict") != "passed") hosts.push_back(node.at("host"));
    }
    return hosts;
  }
};

TEST_F(Cluster, EachBadNodeIsNamedOnceAndNoGoodOne) {
  save(node_like("h200", "bid", 4), "");
  for (int number = 1; number <= 11; ++number) {
    results::Result node = node_like(number == 3 ? "h100" : "h200", fmt::format("n{:02}", number),
                                     number == 4 ? 3 : 4);
    if (number == 2) slow_down(node, 1, "triad", 1.2);
    if (number == 5) node.machine.cpu.machine_memory_bytes = node.machine.cpu.memory_bytes /= 2;
    if (number == 6) node.machine.cpu.model = "Another CPU";
    if (number == 7) node.machine.gpus[2].power_limit_watts = 500;
    if (number == 8) slow_down(node, 3, "transfer", 2);
    if (number == 9) slow_down(node, 3, "transfer", 1.15);
    save(node);
  }
  ASSERT_EQ(run("spec bid.json --out s.json").code, 0);
  const auto planted = ElementsAre("n02", "n03", "n04", "n05", "n06", "n07", "n08", "n12");
  EXPECT_THAT(bad_nodes("s.json nodes --host-list 'n[01-12]'"), planted);
  EXPECT_THAT(bad_nodes("nodes --reference bid.json --host-list 'n[01-12]'"), planted);
  expect({{"accept s.json nodes --host-list 'n[01-12]' --out a.html --out a.md",
           1,
           {"4 of 12 nodes accepted", "n01 .XXXXXXX ...X", "GPU 1 is GPU-n02-1",
            "n12 is refused - it has reported no result"}}});
  for (const char* file : {"a.html", "a.md"})
    EXPECT_THAT(folder.read(file),
                testing::AllOf(HasSubstr("Acceptance of a delivery"), HasSubstr("GPU-n07-2"),
                               HasSubstr("For the vendor")));
  EXPECT_EQ(run("accept s.json nodes/n01.json --out a.md --out a.html").code, 0);
  EXPECT_THAT(run("report nodes").out, HasSubstr("n02 is at fault"));
}

TEST_F(Cluster, TheUsualSpecificationIsShortAndOfTheHardware) {
  const std::string bid = PORTBENCH_SOURCE "/results/procurement-h100.json";
  const nlohmann::json rules = json_of(run("spec " + bid)).at("rules");
  EXPECT_EQ(rules.size(), 7);
  EXPECT_THAT(rules.dump(), testing::AllOf(Not(HasSubstr("pageable")), Not(HasSubstr("/raw/")),
                                           HasSubstr("min_ram"), HasSubstr("max_spread")));
  EXPECT_GT(json_of(run("spec --all " + bid)).at("rules").size(), 150);
}

TEST_F(Cluster, ABidThatMeasuredOneOfItsGpusStillPromisesAll) {
  results::Result bid = node_like("h200", "bid", 8);
  std::erase_if(bid.cases, [](const results::CaseResult& each) { return each.spec.device != 0; });
  save(bid, "");
  save(node_like("h200", "n1", 1));
  expect({{"spec bid.json", 0, {R"("devices": 8)"}},
          {"accept nodes --reference bid.json", 1, {"1 of 8"}}});
}

TEST_F(Cluster, ACopyOfAResultUnderAnotherNameShowsNoSecondNode) {
  results::Result node = reference_result("epyc-vm");
  save(node, "bid/");
  const auto save_as = [&](const std::string& host) {
    node.machine.host = host;
    for (results::CaseResult& each : node.cases) each.host = host;
    save(node);
  };
  save_as("n1");
  save_as("n2");
  expect({{"accept nodes --reference bid", 5, {"the very figures of a run of n1"}}});
  for (results::CaseResult& each : node.cases) {
    if (each.seconds) each.seconds->median += 1e-9;
  }
  save_as("n2");
  expect({{"accept nodes --reference bid", 0, {"2 of 2 nodes accepted"}}});
}

TEST_F(Cluster, TheRanksOfANodeAddUpToItsCpu) {
  const results::Result whole = reference_result("epyc-vm");
  save(whole, "bid/");
  for (const auto& [slowdown, code] : {std::pair(2.0, 0), {2.6, 1}}) {
    results::Result job = whole;
    job.run.mpi_ranks = 2;
    job.cases.clear();
    for (const int rank : {0, 1}) {
      for (results::CaseResult each : whole.cases) {
        each.mpi_rank = rank;
        if (each.seconds) each.seconds->median *= slowdown;
        job.cases.push_back(each);
      }
    }
    save(job);
    EXPECT_EQ(run("accept nodes --reference bid").code, code);
  }
}

TEST_F(Cluster, ALogIsOfTheHostsThatItsNameHolds) {
  folder.write(
      "s.json",
      R"({"rules": [{"kernel": "triad", "min": "1 GB/s"}, {"kernel": "hpl", "min": "1.8 TFLOP/s"},
                                      {"kernel": "osu_bw", "size": 4194304, "min": "20 GB/s"}]})");
  for (const std::string host : {"n1", "n2", "n10"}) {
    save(node_of(host, {4000}));
    folder.write("nodes/hpl-" + host + ".out",
                 "job on " + host + "\n" + folder.read("tools/hpl.out"));
  }
  folder.write("nodes/osu.out", folder.read("tools/osu_bw.out"));
  expect({{"accept s.json nodes", 0, {"3 of 3 nodes accepted"}}});
  folder.write("nodes/hpl-n1.out", "");
  EXPECT_THAT(bad_nodes("s.json nodes"), ElementsAre("n1"));
  folder.write("nodes/hpl-n1.out", folder.read("tools/hpl.out"));
  folder.write("nodes/osu.out", base::replaced(folder.read("tools/osu_bw.out"), "24000", "12000"));
  expect({{"accept s.json nodes", 1, {"with 1 problem of no single node"}}});
  std::filesystem::rename(folder.path() / "nodes/osu.out", folder.path() / "nodes/osu_n2_n10.out");
  folder.write("nodes/osu_n1.out", folder.read("tools/osu_bw.out"));
  EXPECT_THAT(bad_nodes("s.json nodes"), ElementsAre("n2", "n10"));
}

TEST_F(Cluster, NoNodeCountsTwiceAndNoBidIsHeldToItsWorstGpu) {
  expect({{"accept triad-200.json --hosts 2 two-formats", 1, {"only 1 of 2"}},
          {"accept triad-200.json --hosts 2 labels", 5, {"the very figures"}},
          {"accept triad-200.json burnt", 3, {"FAULTY"}},
          {"accept one-gpu.txt --reference bid-4-gpus.txt", 1, {"1 of 4"}},
          {"accept other-model.txt --reference bid-4-gpus.txt", 1, {"must be Example GPU"}},
          {"spec bid-one-slow.txt", 2, {"GPU 3 is 50.0% below"}},
          {"list procurement --kernel triad", 0, {"triad"}}});
}

}  // namespace
}  // namespace portbench::test
