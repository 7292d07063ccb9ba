#pragma once

#include <deque>
#include <string>

#include "portbench/bench/case.hpp"
#include "portbench/bench/workload.hpp"
#include "portbench/kernels/arrays/array.hpp"

namespace portbench::kernels {

/// The error that a check lets pass in an element.
struct AllowedError {
  double relative = 0;
  double absolute = 0;
};

/// A workload whose data are guarded arrays. It resets them, checks that inputs stay as they were,
/// and plants faults.
class ArrayWorkload : public bench::Workload {
 public:
  void reset() override;

  /// Faults go into the first array that is written, or into a reduction's first input.
  bench::Run spoil(const bench::Run& run, bench::Fault::Kind fault) override;

  // For a peer that works on the same arrays.
  std::vector<const Array*> arrays() const;
  const bool& is_checking() const { return checking_; }

 protected:
  enum class Role {
    input,    ///< only read
    output,   ///< only written
    updated,  ///< read and written
    scalar,   ///< a small result, whose value the kernel checks itself
  };

  ArrayWorkload(Target& target, bench::Case wanted, std::uint64_t seed);

  const bench::Case& wanted() const { return wanted_; }
  /// The case's own type, extents and layout.
  ArrayForm form() const;

  Array& add_array(const std::string& name, Role role) { return add_array(name, role, form()); }
  /// It starts at the case's offset for this array. `where` defaults to the back end's own memory.
  Array& add_array(const std::string& name, Role role, ArrayForm form, Target* where = nullptr);
  Array& add_scalar(const std::string& name, ElementType type) {
    return add_array(name, Role::scalar, {.type = type});
  }

  /// For a check that fills the arrays itself.
  void reset_scalars();

  /// The inputs' elements, gaps and guard bands, and the scalars' guard bands.
  bench::Outcome verify_untouched() const;

  /// The whole check of a kernel that rounds nothing: reset, run, compare, and `verify_untouched`.
  bench::Outcome check_exact(const bench::Run& run, const Array& output,
                             const Reference& reference);

  bool checking_ = false;       ///< set by a kernel whose checked run must do more than a timed one
  AllowedError allowed_error_;  ///< in the array that gets the faults, which must exceed it

 private:
  struct Operand {
    Array array;
    Role role;
  };

  Target& target_;
  bench::Case wanted_;
  std::uint64_t seed_;
  std::deque<Operand> operands_;
};

}  // namespace portbench::kernels
