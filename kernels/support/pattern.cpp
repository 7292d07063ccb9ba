#include "portbench/kernels/support/pattern.hpp"

namespace portbench::kernels {

Pattern Pattern::input(ElementType type, std::uint64_t key) {
  switch (type) {
    case ElementType::f32:
      return {key, 0.5, 0x1p-23, 23};
    case ElementType::f64:
      return {key, 0.5, 0x1p-52, 52};
    case ElementType::i32:
      return {key, 1, 1, 30};
    case ElementType::u8:
      break;
  }
  return {key, 1, 1, 7};
}

Pattern Pattern::poison(ElementType type, std::uint64_t key) {
  if (type == ElementType::u8) return {key, 129, 1, 6};
  return {key, -1e6, 1, 10};
}

Pattern Pattern::odd_integers(unsigned bits, std::uint64_t key) {
  return {key, 1.0 - (1U << bits), 2, bits};
}

}  // namespace portbench::kernels
