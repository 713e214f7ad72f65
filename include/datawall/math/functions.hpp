// Everyday constexpr functions on doubles, from the kernels in exp_log.inc.
#pragma once

#include "scalar.hpp"

DATAWALL_BEGIN_DETAIL

using scalar::fenced;
using scalar::greater;
using scalar::lesser;

#ifdef __GNUC__
DATAWALL_INLINE constexpr double magnitude(double x) { return __builtin_fabs(x); }
#else
constexpr double magnitude(double x) { return from_bits(bits_of(x) << 1 >> 1); }
#endif
constexpr double clamped(double x, double low, double high) { return greater(lesser(x, high), low); }

DATAWALL_INLINE constexpr Exponent<double> exponent(double value) {
  constexpr double rounder = Layout<double>::rounder<10>;
  const double head = fenced(fenced(value + rounder) - rounder);
  return {value, head, fenced(value - head)};
}

/// a / b, to more than a double's precision.
DATAWALL_INLINE constexpr Exponent<double> quotient(const Exponent<double>& a, double b) {
  const Exponent<double> q = exponent(a.value / b);
  const Exponent<double> divisor = exponent(b);
  const double left = fenced(fenced(a.head - q.head * divisor.head) + a.tail);
  return {q.value, q.head, fenced(left - fenced(q.head * divisor.tail)) / b};
}

/// a * b, likewise.
DATAWALL_INLINE constexpr Exponent<double> product(const Exponent<double>& a, double b) {
  const Exponent<double> factor = exponent(b);
  const double head = exponent(a.value * b).head;
  return {a.value * b, head, fenced(a.head * factor.head - head) + fenced(a.head * factor.tail + a.tail * b)};
}

/// The natural logarithm of a normal x. Its error is absolute, near 1e-16, where x is near 1.
constexpr double ln(double x) { return scalar::ln_of(x); }

/// e^x, stopping near 1e-307 and 4e180.
constexpr double exp_of(double x) { return scalar::exp2_of(Log2<double>{clamped(x, -1e3, 1e3) * log2e, 0}); }

/// x^y for a normal x, stopping where exp_of does.
DATAWALL_INLINE constexpr double power(double x, const Exponent<double>& y) {
  const Log2<double> log = scalar::log2_of(x);
  return scalar::exp2_clamped(scalar::stepped(log, log, y));
}
constexpr double power(double x, double y) { return power(x, exponent(y)); }

/// -ln(1 - q) for q in [0, 1), accurate near 0: one Newton step mends the logarithm there.
constexpr double decay_to_lose(double q) {
  const double x = greater(-ln(1 - q), 0);
  if (q > 0.5) return x;
  const double start = q < 1e-9 ? q : x;
  return start + (q + scalar::change_of(scalar::decayed(start))) / (1 - q);
}

/// a * b for a, b >= 0, or `unlimited` where that overflows.
constexpr double saturating_product(double a, double b) {
  if (is_unlimited(a) || is_unlimited(b)) return is_zero(a) || is_zero(b) ? 0 : unlimited;
  return a > 1 && b > 1 && a >= unlimited / b * (1 - DBL_EPSILON) ? unlimited : a * b;
}

/// a / b for a >= 0 and b > 0, or `unlimited` where that overflows.
constexpr double saturating_ratio(double a, double b) {
  if (is_unlimited(b)) return 0;
  return is_unlimited(a) || (b < 1 && a >= unlimited * b * (1 - DBL_EPSILON)) ? unlimited : a / b;
}

DATAWALL_END_DETAIL
