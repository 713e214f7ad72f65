// Primitives for the 128-bit vectors that every processor of a family has: SSE2 or NEON.
#pragma once

#include "../tasks.hpp"

#if (defined(DATAWALL_X86) && !defined(__CLING__)) || defined(DATAWALL_NEON)
#ifdef DATAWALL_X86
#include <emmintrin.h>
#else
#include <arm_neon.h>
#endif

#define DATAWALL_TARGET
DATAWALL_BEGIN_DETAIL
namespace baseline {

inline constexpr std::size_t vector_bytes = 16;
inline constexpr std::size_t doubles_per_block = 4, floats_per_block = 16;

#include "vector.inc"

#ifdef DATAWALL_X86
DATAWALL_KERNEL Doubles vector_mul_add(Doubles a, Doubles b, Doubles c) { return a * b + c; }
DATAWALL_KERNEL Floats vector_mul_add(Floats a, Floats b, Floats c) { return a * b + c; }
DATAWALL_KERNEL Doubles vector_lesser(Doubles a, Doubles b) { return _mm_min_pd(a, b); }
DATAWALL_KERNEL Floats vector_lesser(Floats a, Floats b) { return _mm_min_ps(a, b); }
DATAWALL_KERNEL Doubles vector_greater(Doubles a, Doubles b) { return _mm_max_pd(a, b); }
DATAWALL_KERNEL Floats vector_greater(Floats a, Floats b) { return _mm_max_ps(a, b); }
DATAWALL_KERNEL Halves vector_greater(Halves a, Halves b) {
  return Halves(_mm_max_epi16(__m128i(a), __m128i(b)));
}
#else
DATAWALL_KERNEL Doubles vector_mul_add(Doubles a, Doubles b, Doubles c) { return vfmaq_f64(c, a, b); }
DATAWALL_KERNEL Floats vector_mul_add(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
DATAWALL_KERNEL Doubles vector_lesser(Doubles a, Doubles b) { return vminq_f64(a, b); }
DATAWALL_KERNEL Floats vector_lesser(Floats a, Floats b) { return vminq_f32(a, b); }
DATAWALL_KERNEL Doubles vector_greater(Doubles a, Doubles b) { return vmaxq_f64(a, b); }
DATAWALL_KERNEL Floats vector_greater(Floats a, Floats b) { return vmaxq_f32(a, b); }
DATAWALL_KERNEL Halves vector_greater(Halves a, Halves b) { return vmaxq_s16(a, b); }
#endif

// These vectors are too narrow to wait on memory, so a streaming store is an ordinary one.
DATAWALL_KERNEL void stream_vector(void* to, Halves x) { __builtin_memcpy(to, &x, sizeof x); }

DATAWALL_KERNEL bool any_set(Halves x) {
  const auto words = reinterpret_cast<BitsVector<double>>(x);
  return (words[0] | words[1]) != 0;
}

#include "kernels.inc"

}  // namespace baseline
DATAWALL_END_DETAIL
#endif
