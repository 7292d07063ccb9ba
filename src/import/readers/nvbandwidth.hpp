#pragma once

#include <string>
#include <vector>

#include "portbench/import/reader.hpp"

// NVIDIA's nvbandwidth, whose tests each print matrices with a column for each GPU.
namespace portbench::imports {

/// One run, from text or from JSON.
struct NvbandwidthRun {
  struct Device {
    std::string host;
    int number = 0;
    std::string name;
  };

  struct Matrix {
    std::string description;
    std::size_t columns = 0;
    std::vector<std::vector<std::string>> rows;

    bool is_between_gpus() const { return description.find("GPU(row)") != std::string::npos; }
  };

  struct Test {
    std::string name;
    Status status = Status::unchecked;
    std::string reason;
    std::vector<Matrix> matrices;
  };

  std::string host;
  std::string cuda;
  std::string driver;
  std::vector<Device> devices;  ///< one for each column
  std::vector<Test> tests;

  /// From "NAME (PCI ADDRESS)", which may be followed by ": (HOST)".
  void add_device(std::string its_host, int number, std::string description);
  void add_cases(Gathering& gathering) const;
};

std::optional<Result> from_nvbandwidth(const Json& json);

/// The runs in the lines of one origin.
class NvbandwidthLog final : public LogReader {
 public:
  explicit NvbandwidthLog(Gathering& gathering) : gathering_(gathering) {}
  bool take(const LogLine& line) override;
  bool finish(const Origin& origin) override;

 private:
  bool take_fact(const LogLine& line);
  bool take_matrix_line(const LogLine& line);

  Gathering& gathering_;
  std::vector<NvbandwidthRun> runs_;
  std::string lone_word_;  ///< on the line before, where the host's name stands
  bool is_in_matrix_ = false;
};

}  // namespace portbench::imports
