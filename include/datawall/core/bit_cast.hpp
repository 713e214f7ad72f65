// The bits of a number, in constant evaluation too. g++ has a builtin for that only from version 11.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "config.hpp"

namespace datawall::conversion {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

#if !defined(__GNUC__) || defined(__clang__) || __GNUC__ >= 11
#define DATAWALL_BIT_CAST(To, ...) __builtin_bit_cast(To, __VA_ARGS__)
#else
#define DATAWALL_BIT_CAST(To, ...) ::datawall::conversion::bit_cast<To>(__VA_ARGS__)

template <class T>
struct Encoding : std::numeric_limits<T> {
  static constexpr BitsOf<T> unit = BitsOf<T>{1} << (Encoding::digits - 1);
  static constexpr BitsOf<T> sign = unit * 2 * Encoding::max_exponent, infinite = sign - unit;
  /// The least subnormal number is 2 to this power.
  static constexpr int least = Encoding::min_exponent - Encoding::digits;
};

/// A NaN loses its sign and payload.
template <class T, class E = Encoding<T> >
constexpr BitsOf<T> bits_by_arithmetic(T x) {
  if (x != x) return E::infinite | E::unit / 2;
  if (x == 0) return __builtin_copysign(1, x) < 0 ? E::sign : 0;
  if (x < 0) return E::sign | bits_by_arithmetic(-x);
  if (x > (E::max)()) return E::infinite;
  double scaled = x;
  int octave = 1 - E::min_exponent;
  for (; scaled >= 0x1p60; octave += 60) scaled *= 0x1p-60;
  for (; scaled < 1; octave -= 60) scaled *= 0x1p60;
  const int top = 63 - __builtin_clzll(static_cast<std::uint64_t>(scaled));
  const auto digits = static_cast<BitsOf<T> >(scaled / static_cast<double>(1ULL << top) * E::unit);
  octave += top;
  return octave < 0 ? digits >> -octave : static_cast<BitsOf<T> >(octave) * E::unit + digits;
}

template <class T, class E = Encoding<T> >
constexpr T number_by_arithmetic(BitsOf<T> bits) {
  if (bits >= E::sign) return -number_by_arithmetic<T>(bits - E::sign);
  if (bits >= E::infinite) return bits == E::infinite ? E::infinity() : E::quiet_NaN();
  const BitsOf<T> octave = bits < E::unit ? 0 : bits / E::unit - 1;
  auto x = static_cast<double>(bits - octave * E::unit);
  int shift = E::least + static_cast<int>(octave);
  for (; shift >= 60; shift -= 60) x *= 0x1p60;
  for (; shift <= -60; shift += 60) x *= 0x1p-60;
  return static_cast<T>(shift < 0 ? x / static_cast<double>(1ULL << -shift)
                                  : x * static_cast<double>(1ULL << shift));
}

template <class To, class From>
DATAWALL_MEMBER constexpr To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
#ifndef __NVCC__  // A cast between vectors keeps the bits, in far fewer steps. nvcc cannot evaluate one.
  if constexpr (std::is_arithmetic_v<From> && std::is_arithmetic_v<To>) {
    using Before [[gnu::vector_size(sizeof(From))]] = From;
    using After [[gnu::vector_size(sizeof(To))]] = To;
    return ((After)Before{from})[0];
  }
#endif
  if constexpr (std::is_floating_point_v<From>) {
    if (DATAWALL_IS_CONSTANT()) return static_cast<To>(bits_by_arithmetic(from));
  } else if constexpr (std::is_floating_point_v<To>) {
    if (DATAWALL_IS_CONSTANT()) return number_by_arithmetic<To>(static_cast<BitsOf<To> >(from));
  }
  To to{};
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}
#endif

}  // namespace datawall::conversion
