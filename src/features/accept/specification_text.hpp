#pragma once

#include <string>

#include "portbench/accept/specification.hpp"

namespace portbench::accept {

/// The keys that `contract_from` sets, as JSON with one rule to a paragraph. Limits have four
/// digits, and are rounded so that what met them still does.
std::string specification_text(const Specification& specification, const std::string& description);

}  // namespace portbench::accept
