#pragma once

#include "portbench/kernels/arrays/array_workload.hpp"
#include "portbench/kernels/form/case_declaration.hpp"

namespace portbench::kernels {

/// Runs and checks what a kernel's function has stated in `declaration()`.
class DeclaredWorkload : public ArrayWorkload {
 public:
  DeclaredWorkload(Target& target, const bench::Case& wanted, std::uint64_t seed);

  CaseDeclaration& declaration() { return declaration_; }
  Array& allocate(const CaseDeclaration::Operand& operand);

  bench::Run bind(const std::string& impl) override;
  bench::Outcome check(const std::string& impl, const bench::Run& run) override;
  bench::Run spoil(const bench::Run& run, bench::Fault::Kind fault) override;

 private:
  Target& backend_;
  CaseDeclaration declaration_;
};

}  // namespace portbench::kernels
