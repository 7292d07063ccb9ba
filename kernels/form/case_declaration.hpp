#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "portbench/bench/catalog.hpp"
#include "portbench/kernels/arrays/array.hpp"

namespace portbench::kernels {

class DeclaredWorkload;

/// What a kernel's function states about one case. The planner has the function fill one in without
/// any memory behind its arrays, and the worker has it fill in another that has. A mistake in what
/// is stated throws UsageError.
class CaseDeclaration {
 public:
  /// The cost of one run. What is left out follows from the arrays.
  struct Work {
    /// The bytes that a run must read and write. By default each input and output counts once, and
    /// each in-place array twice.
    std::optional<Index> bytes;
    std::optional<Index> flops;
    std::optional<Index> items;            ///< by default the case's size
    std::optional<Index> footprint_bytes;  ///< the memory that a run touches; by default all arrays
    Index allocated_bytes = 0;  ///< that the implementations take beside the declared arrays
  };

  /// An element passes if its error is within any of these. With none, it must be exact.
  struct Tolerance {
    Index roundings = 0;  ///< the most rounding steps that any operand goes through
    double relative = 0;
    double absolute = 0;  ///< for results in which terms cancel
  };

  /// A parameter that is a whole number.
  struct Count {
    std::string name;
    std::string summary;
    Index usual = 1;  ///< without `--param`
    Index lowest = 1;
    Index highest = INT32_MAX;
    std::vector<Index> validated;  ///< what `validate` tries; by default `lowest` and `usual`
  };

  enum class Use { input, output, in_place, scratch };
  enum class Memory { backend, host, pinned };

  struct Operand {
    std::string name;
    Use use;
    ArrayForm form;
    Memory memory;
    void* data;
    Array* array = nullptr;  ///< null while the case is only described

    Reference reference;                 ///< if its elements are expected one by one
    std::function<void()> before_check;  ///< computes what `reference` reads
    Tolerance tolerance;
    bool is_read_back = false;  ///< a predicate looks at it
    std::vector<double> after;  ///< what the checked run left, if it is read back

    Index elements() const;
    bool is_written() const { return use == Use::output || use == Use::in_place; }
    /// What it holds before a run, by logical index.
    double before(Index index) const;
    /// The logical index of these indices. A single one is that already. Throws if it is outside.
    Index logical_index(std::span<const Index> indices) const;
  };

  struct Impl {
    std::string name;
    bench::ImplRole role;
    std::function<bench::Run(const bench::Device&)> set_up;
  };

  /// It holds if `value()` is at most `limit`.
  struct Predicate {
    std::string what;
    double limit;
    std::function<double()> value;
  };

  /// Without a workload, the case is only described.
  explicit CaseDeclaration(const bench::Case& asked, std::uint64_t run_seed = 0,
                           DeclaredWorkload* workload = nullptr)
      : wanted(asked), seed(run_seed), workload_(workload) {}

  /// Without a layout it has the case's.
  Operand& add_array(const std::string& name, Use use, ElementType type, std::vector<Index> extents,
                     std::optional<Layout> layout = {}, Memory memory = Memory::backend);
  /// The array that a view shows. `call` names the author's call, for the message.
  Operand& array_at(const void* data, const Shape<>& shape, const char* call);
  /// Gives the case's value of the parameter.
  std::string add_parameter(bench::Parameter parameter);
  Index add_count(const Count& count);
  void add_impl(Impl impl);
  void add_reference(Operand& operand, const Tolerance& tolerance, Reference reference);
  /// `loop` turns the elements from before the run into the right ones.
  void add_loop_reference(Operand& operand, const Tolerance& tolerance,
                          std::function<void(std::span<double>)> loop);
  /// Keeps the first reason that is not empty.
  void skip(const std::string& reason);
  /// Throws unless a function of `arity` indices suits the array. A negative one takes any number.
  void require_arity(const Operand& operand, int arity, const std::string& function) const;
  [[noreturn]] void refuse(const std::string& mistake) const;

  /// True only during the run that is checked.
  const bool& is_checking() const;
  bench::Traffic traffic() const;
  /// The written arrays that no check covers, as a sentence. Empty if there are none.
  std::string unchecked() const;

  const bench::Case& wanted;
  std::uint64_t seed;
  std::deque<Operand> arrays;
  std::vector<bench::Parameter> params;
  std::vector<Impl> impls;
  std::vector<Predicate> predicates;
  Work work;
  Index host_bytes = 0;  ///< that fills and checks keep on the host
  bool takes_traits = false;
  std::string obstacle;  ///< why the case does not exist

 private:
  DeclaredWorkload* workload_;
};

/// Throws UsageError unless `name` can stand in a case's id and in a flag. `what` is its kind.
void require_plain_name(const std::string& what, const std::string& name);

}  // namespace portbench::kernels
