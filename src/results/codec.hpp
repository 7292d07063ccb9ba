#pragma once

#include "portbench/base/json.hpp"
#include "portbench/results/plateaus.hpp"
#include "portbench/results/result.hpp"

// Records to JSON and back, for the result file and the worker protocol. Decoding throws
// UsageError, which names the key at fault.
namespace portbench::results {

base::Json encode(const bench::Case& spec);
base::Json encode(const bench::Outcome& outcome);
base::Json encode(const Build& build);
base::Json encode(const machine::Machine& machine);
base::Json encode(const Run& run);
base::Json encode(const SelfTest& faults);
base::Json encode(const CaseResult& result);
base::Json encode(const Health& health);
base::Json encode(const Plateau& plateau);

void decode(const base::Json& json, bench::Case& spec);
void decode(const base::Json& json, bench::Outcome& outcome);
void decode(const base::Json& json, Build& build);
void decode(const base::Json& json, machine::Machine& machine);
void decode(const base::Json& json, Run& run);
void decode(const base::Json& json, SelfTest& faults);
void decode(const base::Json& json, CaseResult& result);
void decode(const base::Json& json, Health& health);
void decode(const base::Json& json, std::vector<std::string>& texts);

}  // namespace portbench::results
