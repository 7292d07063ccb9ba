#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "portbench/kernels/backend/compiled.hpp"
#include "portbench/kernels/backend/job.hpp"
#include "portbench/kernels/checks/reference.hpp"
#include "portbench/kernels/form/host_values.hpp"
#include "portbench/portable/parallel.hpp"

namespace portbench::kernels {

/// The argument of a kernel's function. Through it the function declares its arrays, its work, its
/// implementations and its check.
///
/// The function only declares. It is also called while cases are planned, when its views have no
/// memory behind them, and it returns before anything runs. So it must touch elements only inside
/// the functions that it hands over, and those must capture by value.
template <class Exec>
class KernelStateOn {
 public:
  using Space = Exec::memory_space;
  using Work = CaseDeclaration::Work;
  using Count = CaseDeclaration::Count;
  using Tolerance = CaseDeclaration::Tolerance;
  template <class T, class In = Space>
  using ViewOf = View<T, dynamic_rank, In, Traits::unmanaged>;

  /// An implementation's name, for `--impl`, and its role in comparisons.
  struct Impl {
    Impl(const char* its_name, bench::ImplRole its_role = bench::ImplRole::library)
        : name(its_name), role(its_role) {}
    std::string name;
    bench::ImplRole role;
  };

  explicit KernelStateOn(CaseDeclaration& declaration) : case_(declaration) {}

  // The case.

  const bench::Case& wanted() const { return case_.wanted; }
  /// The product of the case's extents.
  Index size() const { return wanted().elements(); }
  /// The length of a dimension; 1 for a dimension beyond the rank.
  Index extent(std::size_t d) const {
    return d < wanted().extents.size() ? wanted().extents[d] : 1;
  }
  std::uint64_t seed() const { return case_.seed; }

  /// Declares a parameter for `--param`, and gives this case's value.
  Index count(const Count& count) { return case_.add_count(count); }
  /// Declares a parameter whose value is one of several words. The first word is the default.
  std::string choice(const std::string& name, const std::string& summary,
                     const std::vector<std::string>& words) {
    return case_.add_parameter(
        {name, summary, {words.begin(), words.begin() + !words.empty()}, words});
  }

  /// Skips this case, for the given reason. The function may go on declaring, and nothing will run.
  void skip(const std::string& reason) { case_.skip(reason); }
  /// Skips one implementation of this case.
  void skip(const std::string& impl, const std::string& reason) {
    if (wanted().impl == impl) skip(reason);
  }

  void work(const Work& work) { case_.work = work; }

  // Arrays. Each has the case's extents and layout unless others are given, and lies between guard
  // bands. `In` may be a host memory, for an array on the other side of a transfer.

  /// Declares an array that a run only reads. It holds random values unless `fill` gives others:
  /// reals from 0.5 to 1.5, or positive integers.
  template <class T, class In = Space>
  ViewOf<const T, In> input(const std::string& name) {
    return input<T, In>(name, wanted().extents);
  }
  template <class T, class In = Space>
  ViewOf<const T, In> input(const std::string& name, const std::vector<Index>& extents,
                            std::optional<Layout> layout = {}) {
    return array<const T, In>(name, Use::input, extents, layout);
  }

  /// Declares an array that a run only writes. It starts with values that are never the right
  /// answer.
  template <class T, class In = Space>
  ViewOf<T, In> output(const std::string& name) {
    return output<T, In>(name, wanted().extents);
  }
  template <class T, class In = Space>
  ViewOf<T, In> output(const std::string& name, const std::vector<Index>& extents,
                       std::optional<Layout> layout = {}) {
    return array<T, In>(name, Use::output, extents, layout);
  }

  /// Declares an array that a run reads and writes. It starts as an input does, and is not reset
  /// between timed runs.
  template <class T>
  ViewOf<T> in_place(const std::string& name) {
    return in_place<T>(name, wanted().extents);
  }
  template <class T>
  ViewOf<T> in_place(const std::string& name, const std::vector<Index>& extents,
                     std::optional<Layout> layout = {}) {
    return array<T, Space>(name, Use::in_place, extents, layout);
  }

  /// Declares dense working memory. Only its guard bands are checked, and it counts for no bytes.
  template <class T>
  ViewOf<T> scratch(const std::string& name, const std::vector<Index>& extents) {
    return array<T, Space>(name, Use::scratch, extents, Layout::right);
  }

  /// Gives an input or an in-place array its values. `values` is a function of the indices, which
  /// many threads call at once, or one that writes all elements to a `std::span<T>` in row-major
  /// order.
  template <AnyView V, class F>
  PORTBENCH_SET_UP void fill(const V& view, const F& values) {
    using T = V::value_type;
    Operand& operand = operand_of(view, "fill");
    if (operand.use != Use::input && operand.use != Use::in_place)
      case_.refuse(operand.name + " is no input, so it cannot be filled");
    if constexpr (std::is_same_v<F, Pattern>) {
      Pattern keyed = values;
      if (operand.array != nullptr) keyed.key = operand.array->key();
      if (operand.array != nullptr) operand.array->set_input(keyed);
    } else if constexpr (index_arity<F>() != no_arity) {
      require_indices<F>(operand, "the function that fills it");
      if (operand.array != nullptr)
        operand.array->set_host_input(by_logical_index<T>(operand.form.extents, values));
    } else if constexpr (std::is_invocable_v<const F&, std::span<T>>) {
      case_.host_bytes += operand.elements() * static_cast<Index>(sizeof(T));
      if (operand.array == nullptr) return;
      const auto all = std::make_shared<std::vector<T>>(operand.elements());
      values(std::span(*all));
      operand.array->set_host_input([all](Index i) { return static_cast<double>((*all)[i]); });
    } else {
      static_assert(never<F>,
                    "fill takes a function of the indices, or of a std::span of the elements");
    }
  }

  // Implementations. The first is the default. One that is declared under `#ifdef __CUDACC__`
  // exists only on the GPU.

  /// A portable loop that calls `body` on each index of a declared array, or on 0 to `count` - 1.
  template <class Range, class Body>
  void loop(const Impl& impl, const Range& range, const Body& body) {
    constexpr int arity = index_arity<Body>();
    if constexpr (!AnyView<Range> && !std::is_integral_v<Range>) {
      static_assert(never<Range>, "loop runs over a declared array, or over a count");
    } else if constexpr (arity == no_arity || (!AnyView<Range> && arity != 1)) {
      static_assert(never<Body>, "a loop's body takes one Index for each dimension of its range");
    } else if constexpr (AnyView<Range>) {
      case_.require_arity(operand_of(range, "loop"), arity, "the body of " + impl.name);
      const IndexSpace<arity> indices{Shape<arity>(range.shape())};
      implement(impl, [indices, body](const Exec& exec) { parallel_for(exec, indices, body); });
    } else {
      implement(impl, [range, body](const Exec& exec) { parallel_for(exec, Index{range}, body); });
    }
  }

  /// Declares an implementation that may run any code. `run(exec)` is one run, and must put its GPU
  /// work on `exec.stream()`.
  template <class F>
  void implement(const Impl& impl, const F& run) {
    if constexpr (std::is_invocable_v<const F&, const Exec&>) {
      set_up(impl, [run](const Exec& exec) { return [run, &exec] { run(exec); }; });
    } else {
      static_assert(never<F>, "implement takes a function of (const CompiledBackend& exec)");
    }
  }

  /// Declares an implementation that needs set-up, such as a handle or a plan. `make(exec)` is not
  /// timed, and returns a function without arguments that is one run. It may throw
  /// `bench::Unavailable` if a library is missing.
  template <class F>
  PORTBENCH_SET_UP void set_up(const Impl& impl, const F& make) {
    if constexpr (std::is_invocable_r_v<bench::Run, const F&, const Exec&>) {
      case_.add_impl({impl.name, impl.role, [make](const bench::Device& device) -> bench::Run {
                        return make(static_cast<const TargetOn<Exec>&>(device).exec());
                      }});
    } else {
      static_assert(
          never<F>,
          "set_up takes a function of (const CompiledBackend& exec) that returns the run");
    }
  }

  // Checks. If an output has no check, the case is reported as `unchecked`.

  /// The elements that an array holds before a run, for a check or a fill to read on the host.
  template <AnyView V>
  HostValues<typename V::value_type> before(const V& view) {
    return {operand_of(view, "before"), false};
  }

  /// The elements that the checked run left, for a predicate to read on the host.
  template <AnyView V>
  HostValues<typename V::value_type> after(const V& view) {
    Operand& operand = operand_of(view, "after");
    if (!std::exchange(operand.is_read_back, true)) case_.host_bytes += 8 * operand.elements();
    return {operand, true};
  }

  /// Each element must match `right`. That is a function of the indices, which many threads call at
  /// once, or a plain loop over a `std::span<double>` that starts as `before(view)` in row-major
  /// order.
  template <AnyView V, class F>
  PORTBENCH_SET_UP void expect(const V& view, const Tolerance& tolerance, const F& right) {
    Operand& operand = operand_of(view, "expect");
    if constexpr (index_arity<F>() != no_arity) {
      require_indices<F>(operand, "the function that checks it");
      case_.add_reference(
          operand, tolerance,
          reference_by_index(by_logical_index<double>(operand.form.extents, right)));
    } else if constexpr (std::is_invocable_v<const F&, std::span<double>>) {
      case_.add_loop_reference(operand, tolerance, right);
    } else {
      static_assert(never<F>, "expect takes a function of the indices, or of a std::span<double>");
    }
  }

  /// `value()`, such as a residual, must be at most `limit`. A NaN fails.
  void expect_at_most(const std::string& what, double limit, std::function<double()> value) {
    case_.predicates.push_back({what, limit, std::move(value)});
  }

  /// For the built-in kernels, which also state what this class has no call for.
  CaseDeclaration& declaration() { return case_; }

 private:
  using Operand = CaseDeclaration::Operand;
  using Use = CaseDeclaration::Use;

  template <class>
  static constexpr bool never = false;

  template <class T, class In>
  PORTBENCH_SET_UP ViewOf<T, In> array(const std::string& name, Use use,
                                       const std::vector<Index>& extents,
                                       std::optional<Layout> layout) {
    using Memory = CaseDeclaration::Memory;
    constexpr auto type = element_type_of<std::remove_const_t<T>>();
    static_assert(type.has_value(),
                  "an array holds float, double, int32_t, int64_t, uint32_t or uint8_t");
    constexpr Memory apart = std::is_same_v<In, HostSpace> ? Memory::host : Memory::pinned;
    const Operand& operand =
        case_.add_array(name, use, type.value_or(ElementType::f64), extents, layout,
                        std::is_same_v<In, Space> ? Memory::backend : apart);
    return {static_cast<T*>(operand.data), operand.form.shape()};
  }

  template <AnyView V>
  Operand& operand_of(const V& view, const char* call) {
    return case_.array_at(view.data(), view.shape(), call);
  }

  /// A single index counts the elements in row-major order, so it suits any rank.
  template <class F>
  void require_indices(const Operand& operand, const char* function) const {
    if (index_arity<F>() != 1) case_.require_arity(operand, index_arity<F>(), function);
  }

  CaseDeclaration& case_;
};

using KernelState = KernelStateOn<CompiledBackend>;

}  // namespace portbench::kernels
