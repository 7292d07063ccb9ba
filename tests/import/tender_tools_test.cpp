#include "portbench/accept/contract.hpp"
#include "support/deliveries.hpp"

namespace portbench::test {
namespace {

class Tenders : public Deliveries {
 protected:
  std::string log_of(const std::string& name) const { return folder.read("tools/" + name); }

  /// The figure of the case with this id: its rate, or else its time.
  double figure(const std::string& name, const std::string& id) const {
    for (const results::CaseResult& each : parse_any_result(log_of(name)).cases) {
      if (each.spec.id != id) continue;
      return each.flops_per_second().value_or(
          each.bytes_per_second().value_or(each.seconds.value().median));
    }
    return 0;
  }

  /// Of the changed log, against the sound one.
  int code_with(const std::string& name, const std::string& from, const std::string& to) const {
    EXPECT_THAT(log_of(name), HasSubstr(from));
    folder.write("changed", base::replaced(log_of(name), from, to));
    return run("accept changed --reference tools/" + name).code;
  }
};

TEST_F(Tenders, EachReaderGivesTheToolsOwnFigure) {
  EXPECT_DOUBLE_EQ(figure("hpl.out", "hpl/ranks=8"), 2e12);
  EXPECT_DOUBLE_EQ(figure("hpcg.txt", "hpcg/ranks=8"), 50.125e9);
  EXPECT_DOUBLE_EQ(figure("osu_bw.out", "osu_bw/size=4MiB"), 24e9);
  EXPECT_DOUBLE_EQ(figure("osu_latency.out", "osu_latency/size=1B"), 1.5e-6);
  EXPECT_DOUBLE_EQ(figure("nccl.out", "nccl_all_reduce/ranks=4/hosts=1/size=1GiB"), 300e9);
  EXPECT_DOUBLE_EQ(figure("nccl.out", "nccl_all_reduce/ranks=4/hosts=1/size=8B"), 20e-6);
  EXPECT_DOUBLE_EQ(figure("ib_write_bw.out", "ib_write_bw/size=8MiB"), 23000 * 0x1p20);
  EXPECT_DOUBLE_EQ(figure("gpu_burn.out", "gpu_burn/f32"), 18e12);
  EXPECT_DOUBLE_EQ(figure("site.csv", "fio_read"), 6.5e9);
  EXPECT_DOUBLE_EQ(figure("site.csv", "boot"), 90);
}

TEST_F(Tenders, AToolsFailureFailsTheNode) {
  using Row = std::tuple<const char*, const char*, const char*, int>;
  for (const auto& [name, from, to, code] :
       std::vector<Row>{{"hpl.out", "PASSED", "FAILED", 3},
                        {"hpl.out", "1.25000000e-03", "1.25000000e+03", 3},
                        {"hpl.out", "1.25000000e-03", "nan", 3},
                        {"hpl.out", "||Ax-b||", "", 4},
                        {"hpl.out", "0 tests skipped", "1 tests skipped", 4},
                        {"hpl.out", "2.0000e+03", "1.7000e+03", 1},
                        {"hpl.out", "2     4", "4     4", 1},
                        {"hpcg.txt", "is VALID with a GFLOP/s rating of=50.125", "is=INVALID.", 3},
                        {"hpcg.txt", "PASSED", "FAILED", 3},
                        {"hpcg.txt", "50.125", "40.125", 1},
                        {"osu_bw.out", "9000.00              Pass", "9000.00              Fail", 3},
                        {"osu_bw.out", "24000.00", "12000.00", 1},
                        {"osu_bw.out", "MPI Bandwidth", "MPI Bi-Directional Bandwidth", 1},
                        {"osu_latency.out", "1.50", "2.50", 1},
                        {"nccl.out", "300.00      0\n", "300.00     12\n", 3},
                        {"nccl.out", ": 0 OK", ": 3 FAILED", 3},
                        {"nccl.out", "200.00  300.00", "100.00  150.00", 1},
                        {"ib_write_bw.out", "23000.00", "11000.00", 1},
                        {"ib_write_bw.out", "MB/sec", "Gb/sec", 0},
                        {"nccl.out", "[0x40] Example GPU", "[0x40] Lesser GPU", 1},
                        {"dcgm.txt", "2330,2330", "2330", 1},
                        {"dcgm.txt", "2330,2330", "2330,20b2", 1},
                        {"site.csv", "200,ns/day", "50,ns/day", 1},
                        {"site.csv", "200,ns/day", "400,ns/day", 0},
                        {"site.csv", "900,kIOPS", "900000,IOPS", 0},
                        {"site.csv", "2048,GB", "1024,GB", 1},
                        {"gpu_burn.out", "1000 (18100", "1000 (5000", 1},
                        {"dcgm.txt", "Pass - All", "Fail - GPU: 1", 3},
                        {"dcgm.txt", "Pass - All", "Warn - All", 5},
                        {"dcgm.txt", "Pass - All", "Skip - All", 1},
                        {"dcgm.json", R"(1, "status": "Pass")", R"(1, "status": "Fail")", 3},
                        {"dcgm.json", R"(1, "status": "Pass")", R"(1, "status": "Skip")", 5},
                        {"gpu_burn.out", "1: OK", "1: FAULTY", 3},
                        {"gpu_burn.out", "0 - 0   temps: 60", "0 - 7  (WARNING!)  temps: 60", 3},
                        {"gpu_burn.out", "0 - 0   temps: 70", "0 - 0  (DIED!)  temps: 70", 4},
                        {"gpu_burn.out", "18100", "9000", 1},
                        {"site.csv", "6600,MB/s", "3.3,GB/s", 1},
                        {"site.csv", "n1,nvme1,fio_read,6600,MB/s\n", "", 1},
                        {"site.csv", "90,s", "3,min", 1},
                        {"site.csv", "1.2,kW", "1500,W", 1},
                        {"site.csv", "1.2,kW", "1200,W", 0},
                        {"site.csv", "1.2,kW", "2,kW.", 1},
                        {"site.csv", "1.2,kW", "2,", 1},
                        {"site.csv", "200,ns/day", "200,ps/day", 1},
                        {"site.csv", "PASS", "FAIL", 3},
                        {"site.csv", "90,s", ",s", 4}})
    EXPECT_EQ(code_with(name, from, to), code) << name << ": " << to;
}

TEST_F(Tenders, ALogThatIsCutBeforeItsLastFigureOrVerdictNeverPasses) {
  for (const auto& [name, last] : {std::pair{"hpl.out", "End of"},
                                   {"hpcg.txt", "50.125"},
                                   {"osu_bw.out", "24000.0"},
                                   {"nccl.out", "0 OK"},
                                   {"ib_write_bw.out", "23000.00"},
                                   {"dcgm.txt", "Skip - All"},
                                   {"gpu_burn.out", "1: O"}}) {
    const std::string whole = log_of(name);
    const accept::Specification rules =
        accept::contract_from(imports::read_fleet({(folder.path() / "tools" / name).string()}), {})
            .specification;
    for (std::size_t length = 0; length <= whole.rfind(last) + std::strlen(last); length += 3) {
      const std::optional<results::Result> result =
          imports::parse_known_result(whole.substr(0, length));
      if (!result) continue;
      imports::Fleet fleet;
      fleet.add(*result, "log");
      fleet.name_hosts({});
      EXPECT_FALSE(is_accepted(accept::accept(rules, fleet))) << name << " cut at " << length;
    }
  }
}

TEST_F(Tenders, OneNodesLogsAreOneBidInFilesOrInOneJob) {
  std::string job;
  for (const char* name : {"hpl.out", "hpcg.txt", "osu_bw.out", "osu_latency.out", "nccl.out",
                           "ib_write_bw.out", "dcgm.txt", "gpu_burn.out"})
    job += log_of(name);
  folder.write("job/n1.log", labelled(job, "n1: "));
  folder.write("job/site.csv", log_of("site.csv"));
  folder.write("job/n1-dcgm.json", log_of("dcgm.json"));
  expect({{"spec tools --out s.json", 0, {}},
          {"accept s.json tools --strict", 0, {"1 of 1 node accepted"}},
          {"accept s.json job --strict --host-list n1", 0, {"1 of 1 node accepted"}}});
}

TEST_F(Tenders, AStalledGpuAndAnAmbiguousNumberDoNotPass) {
  std::string lines;
  for (const int products : {600, 700, 800})
    lines += fmt::format(
        "9%  proc'd: {} (18000 Gflop/s) - 1000 (18100 Gflop/s)   errors: 0 - 0   temps: 1 C - 1 "
        "C\n",
        1000 + products);
  EXPECT_EQ(code_with("gpu_burn.out", "Tested", lines + "Tested"), 4);
  folder.write("a.csv", "host;name;value;unit\nn1;wrf;1.850;s\n");
  expect({{"spec a.csv", 2, {"decimals or thousands"}}});
}

TEST_F(Tenders, ASitesLimitHasItsUnit) {
  folder.write("s.json",
               R"({"rules": [{"id": "power", "counter": "value", "unit": "kW", "max": 1.3}]})");
  folder.write("low.csv", "host,name,value,unit,Remarks\nn1,power,1250,W,idle\n");
  folder.write("high.csv", "host,name,value,unit\nn1,power,1.4,kW\n");
  folder.write("other.csv", "host,name,value,unit\nn1,power,1.2,hp\n");
  expect({{"accept s.json low.csv", 0, {}},
          {"accept s.json high.csv", 1, {"1400 is above 1300"}},
          {"accept s.json other.csv", 1, {"is in 'hp', and the limit in 'kW'"}}});
}

TEST_F(Tenders, AnHplLogIsOfTheHostsThatItNames) {
  const std::string log = log_of("hpl.out");
  for (const char* file : {"copies/n1.out", "copies/n2.out", "named/n1.out"})
    folder.write(file, log);
  const auto after = [&](const std::string& lines) {
    return base::replaced(log, "T/V  ", lines + "T/V  ");
  };
  folder.write("named/n2.out", after("n1   : Column=000768 Fraction=0.005\n"));
  folder.write("many.out", after("HPL[n1] : HT is on.\nHPL[n2] : HT is on.\n"));
  folder.write("wide.out", base::replaced(log, "2     4", "4     4"));
  expect({{"accept copies --reference tools/hpl.out --host-list n1,n2", 5, {"the very text"}},
          {"accept named --reference tools/hpl.out --host-list n1,n2", 1, {"n2 is refused"}},
          {"report tools/hpl.out many.out", 0, {"did not do the same work"}},
          {"report tools/hpl.out wide.out", 0, {"about as fast"}}});
}

TEST_F(Tenders, NoOfferGainsByOmittingOrFailingABenchmark) {
  const std::string faster = base::replaced(log_of("hpl.out"), "2.0000e+03", "3.0000e+03");
  folder.write("a", log_of("hpl.out") + log_of("hpcg.txt"));
  folder.write("b", faster + base::replaced(log_of("hpcg.txt"), "PASSED", "FAILED"));
  folder.write("c", faster);
  expect({{"report a b", 0, {"b has no speed", "hpcg, which failed"}},
          {"report a c", 0, {"c is the fastest", "have them: 'hpl'."}}});
}

TEST_F(Tenders, OnlyTheHostThatIsSlowWithAllItsPartnersIsRefused) {
  for (int n = 1; n <= 4; ++n) {
    std::string log =
        base::replaced(log_of("nccl.out"), "n1 device  3", fmt::format("h{} device  3", n % 4 + 1));
    log = base::replaced(log, "n1", fmt::format("h{}", n));
    if (n == 2 || n == 3) log = base::replaced(log, "200.00  300.00", "100.00  150.00");
    folder.write(fmt::format("jobs/{}.out", n), log);
  }
  expect({{"accept jobs --reference jobs/1.out", 1, {"3 of 4 nodes", "h3 is refused"}}});
}

TEST_F(Tenders, ReadsNvbandwidthsOtherTestsAndTheCudaPortOfStream) {
  folder.write("named.txt",
               base::replaced(folder.read("cuda-stream-single.txt"), "in CUDA\n",
                              "in CUDA on device 2 of n7\n Device name: Example GPU\n"));
  expect({{"spec all-to-one.txt", 0, {"all_to_one_write_ce"}},
          {"spec multinode-bisect.log", 0, {R"("hosts": 2)", R"("devices": 2)"}},
          {"spec cuda-stream.txt --only triad", 0, {"1260 GB/s"}},
          {"accept four-gpus-a-host.json multinode.json", 1, {"2 of 4"}}});
  const results::CaseResult named = parse_any_result(folder.read("named.txt")).cases.at(0);
  EXPECT_EQ(std::tuple(named.spec.type, named.host, named.spec.device, named.device_model),
            std::tuple("f32", "n7", 2, "Example GPU"));
}

}  // namespace
}  // namespace portbench::test
