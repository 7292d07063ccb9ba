#include "portbench/bench/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <filesystem>
#include <map>

#include "portbench/bench/failures.hpp"

namespace portbench::bench {
namespace {

std::map<std::string, std::string>& recorded_libraries() {
  static std::map<std::string, std::string> libraries;
  return libraries;
}

}  // namespace

void record_library(const std::string& impl, std::string description) {
  recorded_libraries()[impl] = std::move(description);
}

std::string recorded_library(const std::string& impl) { return recorded_libraries()[impl]; }

SharedLibrary::SharedLibrary(std::vector<std::string> names, const char* variable,
                             const std::string& symbol, const std::string& advice,
                             Symbols symbols) {
  const char* const chosen = std::getenv(variable);
  if (chosen != nullptr) names = {chosen};
  for (const std::string& name : names) {
    handle_ =
        dlopen(name.c_str(), RTLD_NOW | (symbols == Symbols::global ? RTLD_GLOBAL : RTLD_LOCAL));
    name_ = name;
    if (handle_ != nullptr && dlsym(handle_, symbol.c_str()) != nullptr) return;
  }
  if (chosen != nullptr) {
    throw Unavailable(std::string(variable) + "=" + chosen + " is no library with " + symbol);
  }
  throw Unavailable(advice + ", or set " + variable + " to its path");
}

std::string SharedLibrary::file_name() const {
  const link_map* map = nullptr;
  if (dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) return name_;
  return std::filesystem::weakly_canonical(map->l_name).filename();
}

bool SharedLibrary::has(const std::string& name) const {
  return dlsym(handle_, name.c_str()) != nullptr;
}

void* SharedLibrary::address_of(const std::string& name) const {
  void* const address = dlsym(handle_, name.c_str());
  if (address == nullptr) throw Unavailable(name_ + " has no " + name);
  return address;
}

}  // namespace portbench::bench
