#pragma once

#include "portbench/base/json.hpp"
#include "portbench/results/result.hpp"

namespace portbench::imports {

using base::Json;
using results::CaseResult;
using results::Result;
using results::Status;

}  // namespace portbench::imports
