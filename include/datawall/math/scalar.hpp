// The primitives on one double, which are constexpr, and on a pair of them; and the kernels built on those.
#pragma once

#include "../core/number.hpp"
#include "tables.hpp"

DATAWALL_BEGIN_DETAIL

template <class X>
struct Row {
  X first, second;
};

/// A base-2 logarithm in two parts, so that its size costs no precision. `whole` is exact.
template <class X>
struct Log2 {
  X whole, part;
};

/// value = head + tail. The head is a multiple of 2^-10, so that head times an integer is exact.
template <class T>
struct Exponent {
  T value, head, tail;
};

/// A count on the repetition curve: its fresh part, and R/R* for the rest.
template <class X>
struct Stretch {
  X fresh, scales;
};

#ifdef DATAWALL_REGISTER
/// A scalar call puts the model's side of a law in the first and the data's in the second.
using Pair = double __attribute__((vector_size(16)));
using PairBits = std::uint64_t __attribute__((vector_size(16)));
DATAWALL_INLINE PairBits bits_of(Pair x) { return reinterpret_cast<PairBits>(x); }
DATAWALL_INLINE Pair from_bits(PairBits x) { return reinterpret_cast<Pair>(x); }
#endif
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

#ifdef DATAWALL_REGISTER
DATAWALL_INLINE Pair fenced(Pair x) {
  __asm__("" : DATAWALL_REGISTER(x));
  return x;
}

template <std::size_t size>
DATAWALL_INLINE Row<Pair> look_up(const double (&rows)[size], PairBits index) {
  // For index[1], g++ picks an instruction that waits on the last value of an unrelated register.
  using Shorts = std::uint16_t __attribute__((vector_size(16)));
  const double* const first = rows + index[0] * 2 % size;
  const double* const second = rows + reinterpret_cast<Shorts>(index)[4] * std::size_t{2} % size;
  const Pair low = fenced(Pair{first[0], first[1]}), high = fenced(Pair{second[0], second[1]});
  return {Pair{low[0], high[0]}, Pair{low[1], high[1]}};
}
#endif

#ifdef DATAWALL_PAIRS
DATAWALL_INLINE Pair lesser(Pair a, Pair b) { return __builtin_ia32_minpd(a, b); }
DATAWALL_INLINE Pair within(Pair x, double low, double high) {
  return __builtin_ia32_maxpd(lesser(x, Pair{high, high}), Pair{low, low});
}
DATAWALL_INLINE Pair capped_ratio(Pair a, Pair b, double cap) { return lesser(a / b, Pair{cap, cap}); }
DATAWALL_INLINE Pair exponent_of(Pair x) {
  return fenced(from_bits(bits_of(x) >> 52 | 0x4330000000000000) - (0x1p52 + 1023));
}
#endif

// The kernels are written once over a number type X. They are included again for each instruction set, with
// DATAWALL_KERNEL standing for its attributes, because a compiler inlines nothing across instruction sets.
#define DATAWALL_KERNEL DATAWALL_INLINE constexpr
// clang-format off
#include "exp_log.inc"
#include "curve.inc"
// clang-format on
#undef DATAWALL_KERNEL

#if defined(DATAWALL_PAIRS) && defined(DATAWALL_AVX)
template <auto function, class... Arguments>
__attribute__((noinline, flatten)) double plain(Arguments... arguments) {
  return function(arguments...);
}

template <auto function, class... Arguments>
__attribute__((noinline, flatten, target("fma"))) double fused(Arguments... arguments) {
  return function(arguments...);
}
#endif

/// Calls a copy of `function` with all that it calls inlined, and with fused multiply-add if there is any.
template <auto function, class... Arguments>
DATAWALL_INLINE constexpr double fastest(Arguments... arguments) {
#if defined(DATAWALL_PAIRS) && defined(__CLING__)  // which cannot link the test of the processor
  if (!DATAWALL_IS_CONSTANT()) return plain<function>(arguments...);
#elif defined(DATAWALL_PAIRS) && defined(DATAWALL_AVX)
  if (!DATAWALL_IS_CONSTANT())
    return DATAWALL_LIKELY(__builtin_cpu_supports("fma")) ? fused<function>(arguments...)
                                                          : plain<function>(arguments...);
#endif
  return function(arguments...);
}

}  // namespace scalar
DATAWALL_END_DETAIL
