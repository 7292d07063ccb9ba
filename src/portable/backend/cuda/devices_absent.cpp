#include "portbench/portable/backend/cuda/devices.hpp"

namespace portbench {

CudaSurvey survey_cuda() {
  CudaSurvey survey;
  survey.obstacle =
      "this build has no CUDA code; install the CUDA toolkit, put nvcc on PATH and rebuild";
  return survey;
}

}  // namespace portbench
