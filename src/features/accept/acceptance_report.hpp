#pragma once

#include <string>

#include "portbench/accept/acceptance.hpp"
#include "portbench/judge/judgement.hpp"

namespace portbench::accept {

/// Of a large fleet it lists only the devices that fail or stand out; the other formats have all.
render::Document acceptance_table(const Acceptance& acceptance);
base::Json acceptance_json(const Acceptance& acceptance);

judge::Judgement judgement_of(const Acceptance& acceptance, judge::Policy policy);

}  // namespace portbench::accept
