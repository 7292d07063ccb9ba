#pragma once

#include <string>
#include <vector>

namespace portbench::bench {

/// A vendor's library, loaded only when a case needs it. It stays loaded, since such libraries
/// leave threads and exit handlers behind.
class SharedLibrary {
 public:
  enum class Symbols { own, global };  ///< its plug-ins may need them

  /// Opens the first of `names` that has `symbol`, or the file that the environment's `variable`
  /// names. Throws Unavailable with `advice` if there is none.
  SharedLibrary(std::vector<std::string> names, const char* variable, const std::string& symbol,
                const std::string& advice, Symbols symbols = Symbols::own);

  bool has(const std::string& name) const;
  /// Throws Unavailable if it has none.
  void* address_of(const std::string& name) const;

  /// The name of the file that was loaded, with its links followed.
  std::string file_name() const;

  template <class Function>
  Function* function(const std::string& name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }

 private:
  void* handle_ = nullptr;
  std::string name_;
};

/// Tells which library, in which version, this process has loaded for an implementation.
void record_library(const std::string& impl, std::string description);
/// Empty if it has loaded none.
std::string recorded_library(const std::string& impl);

}  // namespace portbench::bench
