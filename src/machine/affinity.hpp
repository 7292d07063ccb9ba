#pragma once

#include <string>
#include <vector>

namespace portbench::machine {

/// Gives the calling thread the affinity mask that the process was started with. With OMP_PLACES or
/// OMP_PROC_BIND set, the OpenMP runtime pins it to one core before `main`, and its children would
/// inherit that core.
void restore_start_affinity();

/// The CPUs that the calling thread may run on, such as "0" or "2-3,8".
std::string own_cpus();

/// The same for each of `threads` OpenMP threads.
std::vector<std::string> thread_bindings(int threads);

}  // namespace portbench::machine
