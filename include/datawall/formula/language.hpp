// What a law's formula may call. Each function takes the formula's numbers, its constants and plain numbers.
//
// A number type X converts from a double, has + - * /, and has each function here as a static member.
#pragma once

#include "value.hpp"

DATAWALL_BEGIN_DETAIL

/// The formula's number among Ts, or Value if all are plain.
template <class... Ts>
using Number = std::conditional_t<(std::is_arithmetic_v<Ts> && ...), Value, std::common_type_t<Ts...>>;

/// Plain numbers give a double back.
template <class... Ts>
using ResultOf = std::conditional_t<(std::is_arithmetic_v<Ts> && ...), double, Number<Ts...>>;

template <class X>
using IfNumber = std::enable_if_t<X::is_formula_number, X>;

// clang-format off
template <class X> DATAWALL_INLINE constexpr IfNumber<X> operator-(const X& x) { return x * -1.0; }
template <class X> DATAWALL_INLINE constexpr IfNumber<X> operator+(const X& x) { return x; }
template <class X, class Y> DATAWALL_INLINE constexpr IfNumber<X>& operator+=(X& x, const Y& y) { return x = x + y; }
template <class X, class Y> DATAWALL_INLINE constexpr IfNumber<X>& operator-=(X& x, const Y& y) { return x = x - y; }
template <class X, class Y> DATAWALL_INLINE constexpr IfNumber<X>& operator*=(X& x, const Y& y) { return x = x * y; }
template <class X, class Y> DATAWALL_INLINE constexpr IfNumber<X>& operator/=(X& x, const Y& y) { return x = x / y; }
// clang-format on

DATAWALL_END_DETAIL

DATAWALL_BEGIN
namespace math {

/// x^y. It is 0 for x = 0 and y above 0. A negative x needs a whole y.
template <class X, class Y>
DATAWALL_INLINE constexpr auto power(const X& x, const Y& y) {
  return detail::ResultOf<X, Y>(detail::Number<X, Y>::power(x, y));
}

/// x^(1/n), without the rounding of 1/n.
template <class X, class N>
DATAWALL_INLINE constexpr auto root(const X& x, const N& n) {
  return detail::ResultOf<X, N>(detail::Number<X, N>::root(x, n));
}

template <class X>
DATAWALL_INLINE constexpr auto exp(const X& x) {
  return detail::ResultOf<X>(detail::Number<X>::exp(x));
}

/// The natural logarithm.
template <class X>
DATAWALL_INLINE constexpr auto log(const X& x) {
  return detail::ResultOf<X>(detail::Number<X>::log(x));
}

template <class X, class Y>
DATAWALL_INLINE constexpr auto smaller(const X& x, const Y& y) {
  return detail::ResultOf<X, Y>(detail::Number<X, Y>::smaller(x, y));
}

template <class X, class Y>
DATAWALL_INLINE constexpr auto larger(const X& x, const Y& y) {
  return detail::ResultOf<X, Y>(detail::Number<X, Y>::larger(x, y));
}

/// The curve of D': U (1 + R* (1 - exp(-R/R*))) after R repeats, and the total itself up to U.
template <class U, class D, class R>
DATAWALL_INLINE constexpr auto effective(const U& unique, const D& total, const R& decay) {
  return detail::ResultOf<U, D, R>(detail::Number<U, D, R>::effective(unique, total, decay));
}

}  // namespace math
DATAWALL_END
