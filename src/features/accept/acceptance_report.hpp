#pragma once

#include <string>

#include "portbench/accept/acceptance.hpp"
#include "portbench/render/document.hpp"

namespace portbench::accept {

/// Of a large fleet it lists only the devices that fail or stand out; the other formats have all.
render::Document acceptance_table(const Acceptance& acceptance);
std::string acceptance_json(const Acceptance& acceptance);
std::string acceptance_junit(const Acceptance& acceptance, bool is_strict);

}  // namespace portbench::accept
