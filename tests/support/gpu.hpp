#pragma once

#include <string>

#include "portbench/portable/backend/cuda/devices.hpp"

namespace portbench::test {

/// Why GPU 0 cannot be used; empty if it can.
inline std::string gpu_obstacle() {
  const CudaSurvey survey = survey_cuda();
  return survey.devices.empty() ? survey.obstacle : survey.devices.front().obstacle;
}

}  // namespace portbench::test

#define SKIP_WITHOUT_GPU() \
  if (const std::string why = portbench::test::gpu_obstacle(); !why.empty()) GTEST_SKIP() << why
