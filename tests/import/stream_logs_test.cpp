#include "portbench/results/result_file.hpp"
#include "support/fixtures.hpp"
#include "support/logs.hpp"
#include "support/results.hpp"

namespace portbench::test {
namespace {

using results::Status;
using testing::IsEmpty;

/// Through our own format, which must lose nothing of it.
results::Result log_result(const std::string& text) {
  return results::parse_result(results::to_json(parse_any_result(text)));
}

double best_rate(const results::CaseResult& result) {
  return static_cast<double>(result.bytes.value()) / result.seconds.value().best / 1e9;
}

std::int64_t devices_in(const std::string& text) {
  std::int64_t devices = 0;
  while (!is_refused(judged(text, fmt::format(R"("kernel": "triad", "devices": {})", devices + 1))))
    ++devices;
  return devices;
}

TEST(BabelStream, TheBestTimeComesFromTheRateAndTheAverageStandsForTheMedian) {
  const results::Result result = log_result("Running on device 2\n" + babelstream_log(2000));
  ASSERT_EQ(result.cases.size(), 5);
  const results::CaseResult& triad = result.cases[3];
  EXPECT_EQ(triad.spec.id, "triad/cuda/babelstream/f64");
  EXPECT_EQ(triad.spec.device, 2);
  EXPECT_EQ(triad.bytes, 6'000'000'000);
  EXPECT_DOUBLE_EQ(triad.seconds->best, 0.003);
  EXPECT_DOUBLE_EQ(triad.seconds->median, 0.00318);
  EXPECT_EQ(triad.seconds->sample_count(), 100);
  EXPECT_EQ(result.machine.gpus.at(0).name, "Example GPU");
  EXPECT_EQ(result.machine.gpus.at(0).driver, "12.4");
  EXPECT_THAT(result.unread, IsEmpty());
}

TEST(BabelStream, EachVersionsUnitsAreItsOwn) {
  const std::string binary = base::replaced(babelstream_log(2000), "MB", "MiB");
  EXPECT_EQ(log_result(binary).cases[3].bytes, 6000 * mebibyte);
  EXPECT_DOUBLE_EQ(log_result(binary).cases[3].seconds->best, 0.003);
  const results::Result first = log_result(
      "GPU-STREAM\nVersion: 1.0\nImplementation: OpenCL\nPrecision: double\n\nRunning kernels 10 "
      "times\n"
      "Array size: 400.0 MB (=0.4 GB)\nUsing OpenCL device Example\nFunction    MBytes/sec  Min "
      "(sec)   Max         Average\n"
      "Triad       125829.120  0.01000     0.01000     0.01000\n");
  EXPECT_EQ(first.cases.at(0).bytes, 1200 * mebibyte);
  EXPECT_THAT(first.cases.at(0).warnings, IsEmpty());
}

TEST(BabelStream, ColumnsThatRunTogetherAreParted) {
  const results::Result result = log_result(
      "BabelStream Fortran\nPrecision: REAL32\nArray size:    1000.0MB\n"
      "Function    MBytes/sec  Min (sec)   Max         Average\nDot         20000000.0000.00010    "
      " 0.00020     0.00015\n");
  EXPECT_EQ(result.cases.at(0).spec.type, "f32");
  EXPECT_NEAR(best_rate(result.cases.at(0)), 20000, 1e-6);
}

TEST(BabelStream, AFailedValidationIsAWrongAnswerWhereverItIsPrinted) {
  const auto sum =
      log_result(babelstream_log(2000, "Validation failed on sum. Error 5e-08\n")).cases;
  EXPECT_TRUE(sum[3].status == Status::unchecked && sum[4].status == Status::wrong &&
              !sum[4].seconds);
  for (const std::string& text :
       {babelstream_log(2000) + "FAILED validation of a[7]: 1 (is) != 2\n",
        babelstream_log(2000, "x>Validation failed on b[]. Average error 1\n"),
        "Validation failed on a[]. Average error 1\n" + babelstream_csv(2000),
        std::string("Validation failed on c[]. Average error 1\n")})
    EXPECT_EQ(log_result(text).cases.at(3).status, Status::wrong) << text;
}

TEST(BabelStream, ACutRunIsAnErrorAndNoSmallerRun) {
  for (const std::string& text : {babelstream_log(2000), babelstream_csv(2000)}) {
    for (const std::size_t length :
         {text.find("Driver"), text.find("Dot"), text.rfind("0.002") + 5}) {
      const results::CaseResult last = log_result(text.substr(0, length)).cases.back();
      EXPECT_EQ(last.status, Status::error) << text.substr(0, length);
      EXPECT_THAT(last.reason, HasSubstr("cut short"));
    }
    EXPECT_EQ(log_result(std::string(base::trim(text))).cases.back().status, Status::unchecked);
  }
}

TEST(BabelStream, ACsvThatASpreadsheetSavedGivesTheSameFigures) {
  const std::string printed = babelstream_csv(2000);
  std::string saved = base::replaced(base::replaced(printed, ",", ";"), ".", ",");
  saved = base::replaced(base::replaced(saved, "2e+06", "2,00E+06"), "GPU\n", "GPU;;;;;;;\n");
  saved = "\xEF\xBB\xBF" + base::replaced(saved, "\n", "\r\n");
  EXPECT_EQ(results::to_json(parse_any_result(saved)), results::to_json(parse_any_result(printed)));
  EXPECT_THAT(log_result(base::replaced(printed, "avg_runtime", "avg_runtime,host")).unread,
              ElementsAre(HasSubstr("no column 'host'")));
}

TEST(Stream, TheFortranProgramIsReadAsTheCOneIs) {
  const results::Result result = log_result(
      " Assuming 8 bytes per DOUBLE PRECISION word\n STREAM Version $Revision: 5.6 $\n Array size "
      "=  100000000\n"
      " You are running each test 10 times\n Number of Threads =            4\n"
      "Function     Rate (MB/s)  Avg time   Min time  Max time\n"
      "Copy:         16000.0    0.110000    0.100000    0.120000\nScale:        16000.0    "
      "0.110000    0.100000    0.120000\n"
      "Add:          24000.0    0.110000    0.100000    0.120000\nTriad:        24000.0    "
      "0.110000    0.100000    0.120000\n"
      " Solution Validates!\n");
  ASSERT_EQ(result.cases.size(), 4);
  EXPECT_TRUE(result.complete);
  EXPECT_EQ(result.cases[1].spec.id, "mul/openmp/stream/f64");
  EXPECT_EQ(result.cases[3].spec.threads, 4);
  EXPECT_EQ(result.cases[3].seconds->sample_count(), 10);
  EXPECT_DOUBLE_EQ(result.cases[3].seconds->median, 0.11);
  EXPECT_DOUBLE_EQ(best_rate(result.cases[3]), 24);
}

TEST(Stream, ARateThatCountsMoreBytesThanItsArraysHoldIsNotBelieved) {
  const auto triad =
      log_result(base::replaced(stream_log(200), "200000.0", "266666.7")).cases.at(3);
  EXPECT_NEAR(best_rate(triad), 200, 1e-6);
  EXPECT_TRUE(triad.has_warning("size_disagrees"));
}

TEST(Stream, ARunNeedsItsValidation) {
  EXPECT_FALSE(log_result(stream_log(200, "")).complete);
  EXPECT_FALSE(log_result(stream_log(200, "") + stream_log(200)).complete);
  EXPECT_EQ(log_result(stream_log(200, "Failed Validation on array a[], AvgRelAbsErr > epsilon\n"))
                .cases[0]
                .status,
            Status::wrong);
}

TEST(Log, RankLabelsPartInterleavedRuns) {
  for (const char* form :
       {"[1,{}]<stdout>:", "[prterun-login-77@1,{}]<stdout>: ", "{:2}: ", "[{}] ", "{}> ",
        "node01 {}: ", "Mon Mar  2 10:15:07 2026[1,{}]<stdout>:",
        "[2026-03-02 10:15:07,123] [rank{}]: "}) {
    const auto of = [&](double rate, int rank) {
      return labelled(babelstream_log(rate), fmt::format(fmt::runtime(form), rank));
    };
    const results::Result result = log_result(in_turn(of(2000, 9), of(1200, 10)));
    ASSERT_EQ(result.cases.size(), 10) << form;
    EXPECT_EQ(result.cases[8].mpi_rank, 10) << form;
    EXPECT_NEAR(best_rate(result.cases[3]), 2000, 1e-6) << form;
    EXPECT_NEAR(best_rate(result.cases[8]), 1200, 1e-6) << form;
    EXPECT_THAT(result.unread, IsEmpty()) << form;
  }
}

TEST(Log, HostLabelsNameHostsAndOneThatPrintedNoRunIsNamed) {
  for (const char* form :
       {"{}: ", "{}:", "[{}] ", "{} ", "Mar 02 10:15:07 {} job[123]: ", "{}  | "}) {
    const auto of = [&](const std::string& text, const char* host) {
      return labelled(text, fmt::format(fmt::runtime(form), host));
    };
    const results::Result result = log_result(
        in_turn(of(stream_log(200), "n01"), of(stream_log(100), "n02")) + of("goodbye\n", "n03"));
    ASSERT_EQ(result.cases.size(), 8) << form;
    EXPECT_EQ(result.cases[7].host, "n02") << form;
    EXPECT_NEAR(best_rate(result.cases[7]), 100, 1e-6) << form;
    EXPECT_THAT(result.unread, ElementsAre(HasSubstr("n03 printed no run"))) << form;
  }
}

TEST(Log, TimesAndProcessNumbersAreNoDevices) {
  const std::string twice = babelstream_log(2000) + babelstream_log(2010);
  for (const char* form :
       {"2026-03-02T10:15:{:02}.1234567Z ", "[10:15:{:02}] ", "[  12.0000{:02}] ", "17123456{:02} ",
        "Mar 02 10:15:07 n01 job[1{:02}]: ", "Mon Mar  2 10:15:{:02} CET 2026: ", "> "}) {
    EXPECT_EQ(
        devices_in(labelled(twice, [&](int n) { return fmt::format(fmt::runtime(form), n); })), 1)
        << form;
  }
}

TEST(Log, ADeviceCountsByWhatIdentifiesIt) {
  const std::string run = babelstream_log(2000);
  const std::string on_first =
      babelstream_log(2000, "CUDA Device 0: \"Example GPU\" 100 SMs(9,0) ECC is ON\n");
  EXPECT_EQ(devices_in(run + run + run), 1);
  EXPECT_EQ(devices_in("== GPU 0 ==\n" + run + "== GPU 1 ==\n" + run + run), 2);
  EXPECT_EQ(devices_in(run + "Running on device 1\n" + run), 1);
  EXPECT_EQ(devices_in("+ ./cuda-stream --device 0 -n 100\n" + run +
                       "+ ./cuda-stream --device 3 -n 100\n" + run),
            2);
  EXPECT_EQ(devices_in("GPU 0\n" + on_first + "GPU 1\n" + on_first), 1);
  EXPECT_EQ(devices_in(labelled(on_first, "0: ") + labelled(on_first, "1: ")), 1);
  EXPECT_EQ(
      devices_in("CUDA_VISIBLE_DEVICES=0\n" + on_first + "CUDA_VISIBLE_DEVICES=1\n" + on_first), 2);
  EXPECT_EQ(devices_in("CUDA_VISIBLE_DEVICES=1\n" + on_first + on_first), 1);
  EXPECT_EQ(devices_in("GPU 0\nGPU 1\n" + in_turn(run, run)), 1);
}

TEST(Log, RunsThatAreMixedWithoutLabelsAreOneDeviceWhoseWorstCounts) {
  for (const std::string& text : {in_turn(babelstream_log(1200, "", 1e9), babelstream_log(2000)),
                                  in_turn(babelstream_csv(2000), babelstream_csv(1200)),
                                  in_turn(stream_log(1200), stream_log(2000))}) {
    const accept::Acceptance acceptance = judged(text, R"("kernel": "triad", "min": "1 GB/s")");
    EXPECT_TRUE(is_accepted(acceptance)) << text;
    ASSERT_EQ(acceptance.verdicts.at(0).devices.size(), 1);
    EXPECT_NEAR(acceptance.verdicts[0].devices[0].rate.value(), 1200e9 / 1.06, 1e9);
  }
}

TEST(Log, WhatMayHideAFailureIsNamedAsUnread) {
  const std::string run = babelstream_log(2000);
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {run + "srun: error: node02: task 1: Segmentation fault\n",
            "line 15: it may tell of a failure"},
           {"GPU 0\nGPU 1\n" + run, "line 1: it names GPU 0, but no run follows"},
           {run + "BabelStream\n", "nothing more of it follows"},
           {run + "Fill        1200000.000 0.00333     0.00350     0.00340\n", "no known table"}})
    EXPECT_THAT(log_result(text).unread, ElementsAre(HasSubstr(cause)));
  EXPECT_FALSE(
      imports::parse_known_result("# BabelStream\nWe ran BabelStream.\nImplementation: CUDA\n"));
}

}  // namespace
}  // namespace portbench::test
