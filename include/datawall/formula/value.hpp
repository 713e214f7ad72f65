// The number that gives a formula's value. Overflow is infinite and nonsense is NaN, for the caller to
// refuse.
#pragma once

#include "../repetition.hpp"

DATAWALL_BEGIN_DETAIL

constexpr double not_a_number() {
  return fenced(from_bits(Layout<double>::infinity | Layout<double>::unit >> 1));
}
constexpr double infinity() { return fenced(from_bits(Layout<double>::infinity)); }
constexpr bool is_whole(double x) {
  return is_within(magnitude(x), 0, 1e15) && static_cast<double>(static_cast<std::int64_t>(x)) == x;
}

/// 2^log over the whole range of doubles. The kernels stop at 2^600.
DATAWALL_INLINE constexpr double full_exp2(const Log2<double>& log) {
  const double size = log.whole + log.part;
  if (DATAWALL_LIKELY(is_within(magnitude(size), 0, 590))) return scalar::exp2_of(log);
  if (is_nan(size)) return size;
  if (magnitude(size) > 1020) return size > 0 ? infinity() : 0;
  return size < 0 ? scalar::exp2_of(log) : scalar::exp2_of(Log2<double>{log.whole - 512, log.part}) * 0x1p512;
}

/// x^y as the C library has it, except that subnormal numbers count as 0.
DATAWALL_COLD constexpr double extreme_power(double x, double y, double head, double tail) {
  if (is_zero(y)) return 1;
  if (is_nan(x) || !is_within(magnitude(y), 0, 1e12) || (x < 0 && !is_whole(y))) return not_a_number();
  const double size = magnitude(x);
  if (!is_within(size, DBL_MIN, DBL_MAX)) return (size < 1) == (y > 0) ? 0 : infinity();
  const double result = full_exp2(scalar::times(scalar::log2_of(size), Exponent<double>{y, head, tail}));
  return x < 0 && !is_whole(y / 2) ? -result : result;
}

template <bool rough = false>
DATAWALL_INLINE constexpr double full_power(double x, const Exponent<double>& y) {
  if (DATAWALL_LIKELY(is_within(x, 0x1p-140, 0x1p140) && bits_of(y.value) << 1 <= bits_of(4.0) << 1))
    return scalar::exp2_within<rough>(scalar::stepped_power<rough>(x, y));
  return is_zero(x) && is_positive(y.value) ? 0 : extreme_power(x, y.value, y.head, y.tail);
}

/// A `rough` one has exponentials and powers to a float's precision.
template <bool rough>
struct BasicValue {
  using X = BasicValue;
  static constexpr bool is_formula_number = true;
  double value = 0;

  BasicValue() = default;
  DATAWALL_INLINE constexpr BasicValue(double x) : value(x) {}
  DATAWALL_INLINE constexpr explicit operator double() const { return value; }

  // A difference is fenced, or -ffast-math would regroup (D - U) / U.
  friend DATAWALL_INLINE constexpr X operator+(X a, X b) { return a.value + b.value; }
  friend DATAWALL_INLINE constexpr X operator-(X a, X b) { return fenced(a.value - b.value); }
  friend DATAWALL_INLINE constexpr X operator*(X a, X b) { return a.value * b.value; }
  friend DATAWALL_INLINE constexpr X operator/(X a, X b) { return fenced(a.value / fenced(b.value)); }

  static DATAWALL_INLINE constexpr X power(X x, X y) {
    return full_power<rough>(x.value, rough ? Exponent<double>{y.value, y.value, 0} : exponent(y.value));
  }
  static DATAWALL_INLINE constexpr X root(X x, X n) {
    return full_power<rough>(x.value, quotient(exponent(1), n.value));
  }
  static DATAWALL_INLINE constexpr X smaller(X a, X b) {
    return is_nan(a.value) ? a.value : fenced(lesser(a.value, b.value));
  }
  static DATAWALL_INLINE constexpr X larger(X a, X b) {
    return is_nan(a.value) ? a.value : fenced(greater(a.value, b.value));
  }
  static DATAWALL_INLINE constexpr X exp(X x) {
    if (rough && DATAWALL_LIKELY(is_within(magnitude(x.value), 0, 400)))
      return scalar::exp2_within<rough>(scalar::stepped(x.value * log2e));
    return full_exp2({x.value * log2e, 0});
  }

  static DATAWALL_INLINE constexpr X log(X x) {
    if (DATAWALL_LIKELY(is_within(x.value, DBL_MIN, DBL_MAX))) return is_same(x.value, 1) ? 0 : ln(x.value);
    if (is_within(magnitude(x.value), 0, DBL_MIN)) return -infinity();
    return is_positive(x.value) ? x.value : not_a_number();
  }

  static DATAWALL_INLINE constexpr X effective(X unique, X total, X decay) {
    const CurveAt<EffectiveTokens> curve(curve_of(decay.value));
    if (!is_positive(decay.value)) return not_a_number();
    if (DATAWALL_LIKELY(are_usual(unique.value, total.value)))
      return curve.usual<rough>(unique.value, total.value);
    if (!is_positive(unique.value) || !(is_positive(total.value) || is_zero(total.value)))
      return not_a_number();
    return CurveAt<EffectiveTokens>::extreme(curve, unique.value, total.value, no_index);
  }
};
using Value = BasicValue<false>;

DATAWALL_END_DETAIL
