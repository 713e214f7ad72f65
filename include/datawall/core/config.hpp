// What differs between compilers and builds.
#pragma once

#define DATAWALL_VERSION "0.3.0"

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 9
#error "datawall needs g++ 9 or later"
// A missing file ends the compilation, so that hundreds of errors do not bury this one.
#include <datawall needs g++ 9 or later>
#endif

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define DATAWALL_ERRORS throws
#else
#define DATAWALL_ERRORS aborts
#endif

#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
#define DATAWALL_MATH fast_math
#else
#define DATAWALL_MATH ieee_math
#endif

#if defined(__AVX512FP16__)
#define DATAWALL_CPU cpu_avx512fp16
#elif defined(__AVX512VBMI__)
#define DATAWALL_CPU cpu_avx512vbmi
#elif defined(__AVX512VL__)
#define DATAWALL_CPU cpu_avx512vl
#elif defined(__AVX512F__)
#define DATAWALL_CPU cpu_avx512
#elif defined(__AVX2__) && defined(__FMA__) && defined(__BMI2__)
#define DATAWALL_CPU cpu_v3
#elif defined(__AVX2__) && defined(__FMA__)
#define DATAWALL_CPU cpu_avx2fma
#elif defined(__AVX2__)
#define DATAWALL_CPU cpu_avx2
#elif defined(__FMA__)
#define DATAWALL_CPU cpu_fma
#elif defined(__AVX__)
#define DATAWALL_CPU cpu_avx
#elif defined(__SSE4_2__)
#define DATAWALL_CPU cpu_sse42
#elif defined(__SSE4_1__)
#define DATAWALL_CPU cpu_sse41
#elif defined(__SSSE3__)
#define DATAWALL_CPU cpu_ssse3
#elif defined(__SSE3__)
#define DATAWALL_CPU cpu_sse3
#elif defined(__ARM_FEATURE_SVE)
#define DATAWALL_CPU cpu_sve
#else
#define DATAWALL_CPU cpu_base
#endif

// The linker keeps one copy of an inline function. Functions live in a namespace named after the build
// flags, so that a file never gets another file's wider instructions. Public types stay outside it.
#define DATAWALL_BEGIN             \
  namespace datawall {             \
  inline namespace DATAWALL_CPU {  \
  inline namespace DATAWALL_MATH { \
  inline namespace DATAWALL_ERRORS {
#define DATAWALL_END \
  }                  \
  }                  \
  }                  \
  }
#define DATAWALL_BEGIN_DETAIL DATAWALL_BEGIN namespace detail {
#define DATAWALL_END_DETAIL \
  }                         \
  DATAWALL_END

// Members of public types are always inlined, for the same reason.
#if defined(__GNUC__) || defined(__clang__)
#define DATAWALL_MEMBER __attribute__((always_inline))
#define DATAWALL_COLD __attribute__((cold, noinline))
#define DATAWALL_LIKELY(condition) __builtin_expect(condition, true)
#else
#define DATAWALL_MEMBER
#define DATAWALL_COLD
#define DATAWALL_LIKELY(condition) (condition)
#endif

// A macro, because each call of a function counts against a compiler's limit on constant evaluation.
#define DATAWALL_IS_CONSTANT() __builtin_is_constant_evaluated()
#ifdef __NVCC__  // it would warn of that in every template that is constexpr for only some types
#pragma nv_diag_suppress 3060
#endif

// Without an optimiser, inlining a kernel only makes a huge stack frame. Cling inlines nothing unasked.
#if defined(__OPTIMIZE__) || defined(__CLING__)
#define DATAWALL_INLINED DATAWALL_MEMBER
#else
#define DATAWALL_INLINED
#endif
#define DATAWALL_INLINE DATAWALL_INLINED inline

// Cling calls the copy of a scalar entry point from cling/optimised.hpp instead of inlining it. And a
// notebook shows a cell's last value, but cling would warn that it is unused.
#ifdef __CLING__
#define DATAWALL_ENTRY
#define DATAWALL_NODISCARD
#else
#define DATAWALL_ENTRY DATAWALL_INLINE
#define DATAWALL_NODISCARD [[nodiscard]]
#endif

// For the few functions that a CUDA kernel reaches and that are not constexpr.
#ifdef __CUDACC__
#define DATAWALL_ANYWHERE __host__ __device__
#else
#define DATAWALL_ANYWHERE
#endif

#ifdef __CUDA_ARCH__  // a GPU's code, although the host's macros are still defined
#elif defined(__GNUC__) && defined(__x86_64__)
#define DATAWALL_X86
#define DATAWALL_REGISTER "+v"
#elif defined(__GNUC__) && defined(__aarch64__) && defined(__AARCH64EL__)
#define DATAWALL_NEON
#define DATAWALL_REGISTER "+w"
#endif

// For Windows, g++ may spill AVX registers to a stack that it has not aligned for them (GCC bug 54412).
#if defined(DATAWALL_X86) && (defined(__clang__) || !defined(__SEH__))
#define DATAWALL_AVX
#endif

// Unoptimised, a pair of doubles is slower than two.
#if defined(DATAWALL_X86) && (defined(__OPTIMIZE__) || defined(__CLING__))
#define DATAWALL_PAIRS
#endif
