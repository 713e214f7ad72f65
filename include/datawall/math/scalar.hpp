// The primitives on one double, and the kernels built on them. All of it is constexpr.
#pragma once

#include "pair.hpp"
#include "tables.hpp"

DATAWALL_BEGIN_DETAIL
namespace scalar {

template <class X>
using Element = double;
template <class T>
inline constexpr int table_bits = 7;
inline constexpr bool waits_on_latency = true;

DATAWALL_ANYWHERE DATAWALL_INLINE double hidden_from_optimiser(double x) {
#ifdef DATAWALL_REGISTER
  if (__builtin_constant_p(x) == 0) __asm__("" : DATAWALL_REGISTER(x));
#elif !defined(__CUDA_ARCH__)  // nvcc regroups nothing
  const volatile double stored = x;
  x = stored;
#endif
  return x;
}

/// x as it was rounded: -ffast-math cannot regroup the operations before and after.
DATAWALL_INLINE constexpr double fenced(double x) {
  return DATAWALL_IS_CONSTANT() ? x : hidden_from_optimiser(x);
}

// clang-format off
template <class X> DATAWALL_INLINE constexpr X in_step(X x) { return x; }
template <class A, class B, class C> DATAWALL_INLINE constexpr auto mul_add(A a, B b, C c) { return a * b + c; }
template <class A, class B, class C> DATAWALL_INLINE constexpr auto mul_sub(A a, B b, C c) { return a * b - c; }
template <class A, class B, class C> DATAWALL_INLINE constexpr auto neg_mul_add(A a, B b, C c) { return c - a * b; }
// clang-format on
DATAWALL_INLINE constexpr double lesser(double a, double b) { return a < b ? a : b; }
DATAWALL_INLINE constexpr double greater(double a, double b) { return a > b ? a : b; }
DATAWALL_INLINE constexpr double if_less(double a, double b, double then, double otherwise) {
  return a < b ? then : otherwise;
}

/// For numbers of 0 or more. Compared as doubles, g++ would branch.
DATAWALL_INLINE constexpr double within(double x, double low, double high) {
  const std::uint64_t capped = bits_of(x) < bits_of(high) ? bits_of(x) : bits_of(high);
  return from_bits(capped > bits_of(low) ? capped : bits_of(low));
}

/// min(a / b, cap), which constant evaluation must not let overflow.
DATAWALL_INLINE constexpr double capped_ratio(double a, double b, double cap) {
  return DATAWALL_IS_CONSTANT() && a > 2 * cap * b ? cap : lesser(a / b, cap);
}

DATAWALL_INLINE constexpr double exponent_of(double x) { return static_cast<int>(bits_of(x) >> 52) - 1023; }

template <std::size_t size>
DATAWALL_INLINE constexpr Row<double> look_up(const double (&rows)[size], std::uint64_t index) {
  return {rows[index * 2 % size], rows[index * 2 % size + 1]};
}

// The kernels are written once over a number type X. They are included again for each instruction set, with
// DATAWALL_KERNEL standing for its attributes, because a compiler inlines nothing across instruction sets.
#define DATAWALL_KERNEL DATAWALL_INLINE constexpr
// clang-format off
#include "exp_log.inc"
#include "curve.inc"
// clang-format on
#undef DATAWALL_KERNEL

}  // namespace scalar
DATAWALL_END_DETAIL
