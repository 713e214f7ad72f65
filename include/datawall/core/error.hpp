// The one rule for bad input: a compile error, a std::domain_error or an abort, each naming the cause.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <stdexcept>

#include "number.hpp"

DATAWALL_BEGIN_DETAIL

inline constexpr std::size_t no_index = ~std::size_t{0};

/// Each "{}" in `cause` stands for a value, in order. `subject` goes before it.
[[noreturn]] DATAWALL_ANYWHERE DATAWALL_COLD inline void refuse(const char* cause, std::size_t index,
                                                                double first, double second, double third,
                                                                const char* subject) {
#ifdef __CUDA_ARCH__
  printf("datawall: %s%s (%g, %g, %g)\n", subject, cause, first, second, third);
  __trap();
#else
  char text[512];
  char* end = text + std::snprintf(text, 100, "datawall: %.80s", subject);
  const double values[] = {first, second, third};
  for (const double* value = values; *cause != '\0' && end < text + 400; ++cause) {
    if (*cause != '{') {
      *end++ = *cause;
      continue;
    }
    end += is_same(*value, unlimited) ? std::snprintf(end, 32, "unlimited")
                                      : std::snprintf(end, 32, "%.15g", *value);
    ++value;
    ++cause;
  }
  *end = '\0';
  if (index != no_index) static_cast<void>(std::snprintf(end, 40, " (at index %zu)", index));
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
  throw std::domain_error(text);
#else
  static_cast<void>(std::fprintf(stderr, "%s\n", text));
  std::abort();
#endif
#endif
}

DATAWALL_INLINE constexpr void bad_input(const char* cause, std::size_t index, double first, double second,
                                         double third, const char* subject = "") {
#if defined(__GNUC__) && !defined(__clang__)
  // Never run. g++ refuses a write to a literal by quoting it, in the error itself and at the caller's line.
  if (DATAWALL_IS_CONSTANT()) *const_cast<char*>(cause) = 0;
#endif
  if (*cause != '\0')
    refuse(cause, index, first, second, third, subject);  // a constexpr function needs a way out
}

/// Write `cause` as a literal in the call: compilers quote it when constant evaluation fails.
DATAWALL_INLINE constexpr void require_at(std::size_t index, bool holds, const char* cause, double first = 0,
                                          double second = 0, double third = 0) {
  if (!holds) bad_input(cause, index, first, second, third);
}

DATAWALL_INLINE constexpr void require(bool holds, const char* cause, double first = 0, double second = 0,
                                       double third = 0) {
  if (!holds) bad_input(cause, no_index, first, second, third);
}

/// A result in the caller's type.
template <class T>
DATAWALL_INLINE constexpr T narrowed(double x, [[maybe_unused]] std::size_t index = no_index) {
  if constexpr (std::is_same_v<T, float>) {
    require_at(index, x <= double{FLT_MAX} || is_unlimited(x), "the result, {}, is too large for a float", x);
  }
  return conversion::saturated<T>(x);
}

template <class T>
struct Wrapped {
  T value;
  constexpr operator T() const { return value; }
};

/// An optional with a value. The wrapper gives std::optional's constructors a name of this build's own.
template <class T>
constexpr std::optional<T> some(const T& value) {
  return std::optional<T>(std::in_place, Wrapped<T>{value});
}

DATAWALL_END_DETAIL
