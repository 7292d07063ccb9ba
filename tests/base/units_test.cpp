#include "portbench/base/units.hpp"
#include "portbench/base/privacy.hpp"
#include "support/fixtures.hpp"

namespace portbench::test {
namespace {

using base::Better;

TEST(Units, ConvertWithinADimension) {
  for (const auto& [from, to, factor] :
       std::vector<std::tuple<std::string, std::string, double>>{{"ms", "\u00B5s", 1e3},
                                                                 {"min", "s", 60},
                                                                 {"ops/ms", "ops/s", 1e3},
                                                                 {"GiB/s", "MB/s", 1073.741824},
                                                                 {"Gb/s", "GB/s", 0.125},
                                                                 {"Gbps", "MBps", 125},
                                                                 {"TFLOPS", "GFLOP/s", 1e3},
                                                                 {"us/op", "ns/op", 1e3},
                                                                 {"G items/s", "items/sec", 1e9},
                                                                 {"kW", "W", 1e3}}) {
    EXPECT_EQ(base::unit_named(from).dimension, base::unit_named(to).dimension) << from;
    EXPECT_DOUBLE_EQ(base::unit_named(from).factor / base::unit_named(to).factor, factor) << from;
  }
}

TEST(Units, ANameGivesADirectionOnlyIfItHasOneReading) {
  for (const char* name : {"ms", "solve (ms)", "real_time_ns", "wall_s", "latency_p99", "ns/op",
                           "timeMs", "allocs_per_op", "max_rss_mb", "query_ms"})
    EXPECT_EQ(base::unit_in_name(name).better, Better::lower) << name;
  for (const char* name : {"ops_per_second", "Triad [GB/s]", "MLUPS", "qps", "throughput_mean",
                           "opsPerSec", "gb_per_second_per_watt", "GFLOPS"})
    EXPECT_EQ(base::unit_in_name(name).better, Better::higher) << name;
  for (const char* name : {"score", "tok_s", "req_s", "ops_ms", "nps", "rate", "flops",
                           "errors_per_second", "ns_per_day", "bytes", "value", ""})
    EXPECT_EQ(base::unit_in_name(name).better, Better::unknown) << name;
}

TEST(Privacy, MasksSecretsAndHomeFolders) {
  for (const auto& [text, shown] : std::vector<std::pair<std::string, std::string>>{
           {"API_TOKEN=x ./a --password 'b c' -n 1", "API_TOKEN=*** ./a --password '***' -n 1"},
           {"curl -H 'Authorization: token x' https://u:p@h/?api_key=x&n=1",
            "curl -H 'Authorization: ***' https://***@h/?api_key=***&n=1"},
           {"-I/home/u/include a=/home/v/b", "-I~/include a=~/b"}}) {
    EXPECT_EQ(base::shareable(text), shown);
    EXPECT_EQ(base::shareable(shown), shown);
  }
  for (const char* text : {"lex/token=number", "--max-tokens=100 --key=3", "BM_get/home/8/x",
                           "an unexpected token here"})
    EXPECT_EQ(base::shareable(text), text);
}

}  // namespace

}  // namespace portbench::test
