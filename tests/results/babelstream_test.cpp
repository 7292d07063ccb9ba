#include "portbench/results/import.hpp"
#include "portbench/results/result_file.hpp"
#include "support/fixtures.hpp"

namespace portbench::test {
namespace {

using results::Status;

std::string output(const std::string& middle, const std::string& unit = "MB") {
  return "BabelStream\r\nVersion: 5.0\r\nImplementation: CUDA\r\nRunning kernels 100 "
         "times\r\nPrecision: double\r\nArray size: 8000.0 " +
         unit + " (=8.0 GB)\r\n" + middle + "Function    " + unit +
         "ytes/sec  Min (sec)   Max         Average     \r\n"
         "Triad       4000000.000 0.00600     0.00700     0.00640     \r\nDot         2000000.000 "
         "0.00800     0.00800     0.00800\r\n";
}

TEST(BabelStream, EachRunIsADeviceWhoseBestTimeComesFromItsRate) {
  const std::string text = "Running on device 2\n" + output("Using CUDA device Example GPU\n") +
                           "Running on device 3\n" + output("", "MiB");
  const results::Result result =
      results::parse_result(results::to_json(results::parse_any_result(text)));
  ASSERT_EQ(result.cases.size(), 4);
  const results::CaseResult& triad = result.cases[0];
  EXPECT_EQ(triad.spec.id, "triad/cuda/babelstream/f64");
  EXPECT_EQ(triad.spec.device, 2);
  EXPECT_EQ(triad.bytes, 24'000'000'000);
  EXPECT_DOUBLE_EQ(triad.seconds->best, 0.006);
  EXPECT_DOUBLE_EQ(triad.seconds->median, 0.0064);
  EXPECT_EQ(triad.seconds->sample_count(), 100);
  EXPECT_EQ(result.machine.gpus.at(0).name, "Example GPU");
  EXPECT_EQ(result.cases[2].bytes, 24'000 * mebibyte);
  EXPECT_DOUBLE_EQ(result.cases[2].seconds->best, 0.006);
}

TEST(BabelStream, AFailedValidationIsAWrongAnswerWhereverItIsPrinted) {
  const auto sum =
      results::parse_any_result(output("Validation failed on sum. Error 5e-08\n")).cases;
  EXPECT_TRUE(sum[0].status == Status::unchecked && sum[1].status == Status::wrong &&
              !sum[1].seconds);
  EXPECT_EQ(results::parse_any_result(output("") + "FAILED validation of a[7]: 1 (expected 2)\n")
                .cases[0]
                .status,
            Status::wrong);
}

TEST(BabelStream, ACutFileIsRefused) {
  const std::string text = output("");
  for (const std::size_t length : {text.find("Function"), text.size() - 20}) {
    EXPECT_THAT(complaint([&] { results::parse_any_result(text.substr(0, length)); }),
                HasSubstr("cut short"));
  }
}

}  // namespace
}  // namespace portbench::test
