// Primitives for AVX2 with FMA. Its gathers cost more than longer series, so exp and log use no tables.
#pragma once

#include "../tasks.hpp"

#ifdef DATAWALL_AVX
// nvcc 12 cannot parse these parts of <immintrin.h> from a g++ that was released after it.
#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ < 13
#define _AMXTILEINTRIN_H_INCLUDED
#define _AVX512BF16INTRIN_H_INCLUDED
#define _AVX512BF16VLINTRIN_H_INCLUDED
#endif
#include <immintrin.h>

#define DATAWALL_TARGET __attribute__((target("avx2,fma")))
DATAWALL_BEGIN_DETAIL
namespace avx2 {

inline constexpr std::size_t vector_bytes = 32;
inline constexpr std::size_t doubles_per_block = 16, floats_per_block = 16;

#include "vector.inc"

DATAWALL_KERNEL Doubles vector_mul_add(Doubles a, Doubles b, Doubles c) { return _mm256_fmadd_pd(a, b, c); }
DATAWALL_KERNEL Floats vector_mul_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
DATAWALL_KERNEL Doubles vector_lesser(Doubles a, Doubles b) { return _mm256_min_pd(a, b); }
/// Float lanes compare only numbers of 0 or more. As integers, they leave the multipliers free.
DATAWALL_KERNEL Floats vector_lesser(Floats a, Floats b) {
  return Floats(_mm256_min_epu32(__m256i(a), __m256i(b)));
}
DATAWALL_KERNEL Doubles vector_greater(Doubles a, Doubles b) { return _mm256_max_pd(a, b); }
DATAWALL_KERNEL Floats vector_greater(Floats a, Floats b) { return _mm256_max_ps(a, b); }
DATAWALL_KERNEL Halves vector_greater(Halves a, Halves b) {
  return Halves(_mm256_max_epi16(__m256i(a), __m256i(b)));
}
DATAWALL_KERNEL bool any_set(Halves x) { return _mm256_testz_si256(__m256i(x), __m256i(x)) == 0; }
DATAWALL_KERNEL void stream_vector(void* to, Halves x) {
  _mm256_stream_si256(static_cast<__m256i*>(to), __m256i(x));
}

/// table[index % size]. A table of 4 is stored twice, for the cheaper permute within each half.
DATAWALL_KERNEL Floats vector_pick(InSet /*tag*/, const float* table, BitsVector<float> index,
                                   std::size_t size) {
  return size == 8 ? _mm256_permutevar8x32_ps(load_vector(table), __m256i(index))
                   : _mm256_permutevar_ps(load_vector(table), __m256i(index));
}

#include "kernels.inc"

}  // namespace avx2
DATAWALL_END_DETAIL
#endif
