// Primitives for AVX-512 F and BW. Tables of 16 rows stay in registers.
#pragma once

#include "avx2.hpp"

// Cling compiles every kernel when the header is included, so on x86 it gets one set of them: AVX2.
#if defined(DATAWALL_AVX) && !defined(__CLING__)
#define DATAWALL_TARGET __attribute__((target("avx2,fma,avx512f,avx512bw")))
DATAWALL_BEGIN_DETAIL
namespace avx512 {

inline constexpr std::size_t vector_bytes = 64;
inline constexpr std::size_t doubles_per_block = 16, floats_per_block = 32;

#include "vector.inc"

// The unmasked intrinsics trip g++ 12's -Wuninitialized. A full mask compiles to the same instructions.
// Unoptimised, g++ defines some of them as macros that convert the mask to a signed type.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wconversion"
DATAWALL_KERNEL Doubles vector_mul_add(Doubles a, Doubles b, Doubles c) { return _mm512_fmadd_pd(a, b, c); }
DATAWALL_KERNEL Floats vector_mul_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
DATAWALL_KERNEL Doubles vector_lesser(Doubles a, Doubles b) { return _mm512_maskz_min_pd(0xFF, a, b); }
DATAWALL_KERNEL Floats vector_lesser(Floats a, Floats b) { return _mm512_maskz_min_ps(0xFFFF, a, b); }
DATAWALL_KERNEL Doubles vector_greater(Doubles a, Doubles b) { return _mm512_maskz_max_pd(0xFF, a, b); }
DATAWALL_KERNEL Floats vector_greater(Floats a, Floats b) { return _mm512_maskz_max_ps(0xFFFF, a, b); }
DATAWALL_KERNEL Halves vector_greater(Halves a, Halves b) {
  return Halves(_mm512_max_epi16(__m512i(a), __m512i(b)));
}
DATAWALL_KERNEL Doubles vector_exponent(Doubles x) { return _mm512_maskz_getexp_pd(0xFF, x); }
DATAWALL_KERNEL Floats vector_exponent(Floats x) { return _mm512_maskz_getexp_ps(0xFFFF, x); }
DATAWALL_KERNEL Doubles vector_scaled(InSet /*tag*/, Doubles x, Doubles k) {
  return _mm512_maskz_scalef_pd(0xFF, x, k);
}
DATAWALL_KERNEL Floats vector_scaled(InSet /*tag*/, Floats x, Floats k) {
  return _mm512_maskz_scalef_ps(0xFFFF, x, k);
}
DATAWALL_KERNEL bool any_set(Halves x) { return _mm512_test_epi32_mask(__m512i(x), __m512i(x)) != 0; }
#pragma GCC diagnostic pop

DATAWALL_KERNEL void stream_vector(void* to, Halves x) {
  _mm512_stream_si512(static_cast<__m512i*>(to), __m512i(x));
}

/// table[index % 16]
DATAWALL_KERNEL Doubles vector_pick(InSet /*tag*/, const double* table, BitsVector<double> index,
                                    std::size_t /*size*/) {
  return _mm512_permutex2var_pd(load_vector(table), __m512i(index), load_vector(table + 8));
}

DATAWALL_KERNEL Floats vector_pick(InSet /*tag*/, const float* table, BitsVector<float> index,
                                   std::size_t /*size*/) {
  return _mm512_maskz_permutexvar_ps(0xFFFF, __m512i(index), load_vector(table));
}

#include "kernels.inc"

}  // namespace avx512
DATAWALL_END_DETAIL
#endif
