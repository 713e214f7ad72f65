// Scalar code with fused multiply-add, where the processor has it.
#pragma once

#include "../core/config.hpp"

DATAWALL_BEGIN_DETAIL
namespace scalar {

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

/// Calls the best copy of `function`, which has all that it calls inlined.
template <auto function, class... Arguments>
DATAWALL_INLINE constexpr double fastest(Arguments... arguments) {
#if defined(DATAWALL_PAIRS) && defined(__CLING__)  // which cannot link the test of the processor
  return DATAWALL_IS_CONSTANT() ? function(arguments...) : plain<function>(arguments...);
#elif defined(DATAWALL_PAIRS) && defined(DATAWALL_AVX)
  return DATAWALL_IS_CONSTANT()                           ? function(arguments...)
         : DATAWALL_LIKELY(__builtin_cpu_supports("fma")) ? fused<function>(arguments...)
                                                          : plain<function>(arguments...);
#else
  return function(arguments...);
#endif
}

}  // namespace scalar
DATAWALL_END_DETAIL
