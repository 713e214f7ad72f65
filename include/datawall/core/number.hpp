// Floating-point layout, and tests of a value that work under -ffast-math.
#pragma once

#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "bit_cast.hpp"

namespace datawall {

/// No cap. It is the largest double, because -ffast-math has no infinity; infinity means the same.
inline constexpr double unlimited = DBL_MAX;

namespace conversion {

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__ && !defined(__CUDA_ARCH__)
#define DATAWALL_HIDES_BITS
/// Clang turns a test of a number's bits back into a comparison, which -ffast-math lets a NaN pass.
template <class Bits>
DATAWALL_MEMBER inline Bits hidden(Bits bits) {
  if (__builtin_constant_p(bits) == 0) __asm__("" : "+r"(bits));
  return bits;
}
#endif

template <class T>
DATAWALL_MEMBER constexpr auto bits_in(T x) {
  const auto bits = DATAWALL_BIT_CAST(BitsOf<T>, x);
#ifdef DATAWALL_HIDES_BITS
  if (!DATAWALL_IS_CONSTANT()) return hidden(bits);
#endif
  return bits;
}

/// A cast that turns `unlimited` into the largest float. NaN stays NaN.
template <class To, class From>
DATAWALL_MEMBER constexpr To saturated(From x) {
  static_assert(std::is_arithmetic_v<From>, "datawall: a count must be a number");
  if constexpr (std::is_same_v<To, float> && std::is_same_v<From, double>) {
    const auto bits = bits_in(x);
    if (bits >= 0x47EFFFFFE0000000 && bits <= 0x7FF0000000000000) return FLT_MAX;
  }
  return static_cast<To>(x);
}

}  // namespace conversion
}  // namespace datawall

/// Defines `with_<field>(value)`: a copy of the aggregate with that field set from any arithmetic type.
#define DATAWALL_SETTER(Type, field)                                                  \
  template <class Value>                                                              \
  DATAWALL_NODISCARD DATAWALL_MEMBER constexpr Type with_##field(Value value) const { \
    Type copy = *this;                                                                \
    copy.field = conversion::saturated<decltype(copy.field)>(value);                  \
    return copy;                                                                      \
  }

DATAWALL_BEGIN_DETAIL

/// float if all of Ts are, else double.
template <class... Ts>
using Real = std::conditional_t<(std::is_same_v<Ts, float> && ...), float, double>;

/// The double for a user's number. The largest float is float's `unlimited`.
template <class T>
DATAWALL_INLINE constexpr double widened(T x) {
  if constexpr (std::is_same_v<T, float>) {
    if (conversion::bits_in(x) == 0x7F7FFFFF) return unlimited;
  }
  return conversion::saturated<double>(x);
}

/// A user's number as the Real of its call.
template <class R, class T>
DATAWALL_INLINE constexpr R as_real(T x) {
  if constexpr (std::is_same_v<R, T>) {
    return x;
  } else {
    return widened(x);
  }
}

template <class T>
struct Layout {
  static constexpr bool wide = sizeof(T) == 8;
  using Bits = conversion::BitsOf<T>;
  static constexpr int fraction_bits = wide ? 52 : 23;
  static constexpr int bias = wide ? 1023 : 127;
  static constexpr Bits unit = Bits{1} << fraction_bits;
  static constexpr Bits one = unit * bias;
  static constexpr Bits infinity = unit * (2 * bias + 1);
  static constexpr T least_normal = static_cast<T>(wide ? DBL_MIN : double{FLT_MIN});
  /// Adding this rounds to a multiple of 2^-n, and leaves the multiple in the lowest bits.
  template <int n>
  static constexpr T rounder = static_cast<T>(Bits{3} << (fraction_bits - 1 - n));
};

inline constexpr double ln2 = 0.6931471805599453;
inline constexpr double log2e = 1.4426950408889634;

DATAWALL_INLINE constexpr std::uint64_t bits_of(double x) { return conversion::bits_in(x); }
DATAWALL_INLINE constexpr double from_bits(std::uint64_t x) { return DATAWALL_BIT_CAST(double, x); }

/// low <= x <= high, for bounds of 0 or more. False for NaN.
DATAWALL_INLINE constexpr bool is_within(double x, double low, double high) {
  return bits_of(x) - bits_of(low) <= bits_of(high) - bits_of(low);
}
/// By bits. After `a == b`, -ffast-math may put b in the place of a NaN that is yet to be refused.
DATAWALL_INLINE constexpr bool is_same(double a, double b) { return bits_of(a) == bits_of(b); }
DATAWALL_INLINE constexpr bool is_zero(double x) { return bits_of(x) << 1 == 0; }
/// Above 0, infinity included.
DATAWALL_INLINE constexpr bool is_positive(double x) { return bits_of(x) - 1 < Layout<double>::infinity; }
DATAWALL_INLINE constexpr bool is_unlimited(double x) { return bits_of(x) - bits_of(unlimited) <= 1; }
DATAWALL_INLINE constexpr bool is_finite(double x) { return bits_of(x) << 1 < bits_of(unlimited) << 1; }

DATAWALL_INLINE constexpr bool is_nan(double x) { return bits_of(x) << 1 > Layout<double>::infinity << 1; }

/// Counts and coefficients within these limits overflow in no formula.
inline constexpr double least_count = 1e-50;
inline constexpr double most_count = 1e50;
DATAWALL_INLINE constexpr bool is_count(double x) { return is_within(x, least_count, most_count); }
DATAWALL_INLINE constexpr bool is_zero_or_count(double x) {
  return is_within(x, 0, most_count) || is_zero(x);
}

DATAWALL_END_DETAIL
