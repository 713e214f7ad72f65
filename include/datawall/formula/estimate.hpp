// A formula's value to about 1e-13, for searches.
//
// Functions here have few statements, because Clang allows constant evaluation a million of those.
#pragma once

#include "value.hpp"

DATAWALL_BEGIN_DETAIL

struct Singles {
  using V = double;
  using Words = std::uint64_t;
};

/// exp and log by series alone, for a double or a vector of them. They work in place, because how a vector is
/// passed by value depends on the instruction set. If `rough`, they are good to 3e-6.
template <class Lane, bool rough = false>
struct InPlace {
  using V = typename Lane::V;
  using Words = typename Lane::Words;
  /// An 11-bit number in the top of this one's mantissa is added to it.
  static constexpr std::uint64_t two_to_11 = 0x40A0000000000000;
  Words octave{};
  V a{}, b{};

  /// It stops at e^-600 and e^230, so that a few can be multiplied: constant evaluation may not overflow.
  DATAWALL_INLINE constexpr V& exp(V& x) {
    return x = x < -600  ? V{} - 600
               : x > 230 ? V{} + 230
                         : x,
           octave = DATAWALL_BIT_CAST(Words, x * log2e + (0x1.8p52 + 1023)),
           x -= (DATAWALL_BIT_CAST(V, octave << 53 >> 12 | two_to_11) - (2048 + 1023)) * ln2,
           x = DATAWALL_BIT_CAST(V, octave << 52) *
               (rough ? 1 + x + x * x * (0.5 + x * (1. / 6) + x * x * (1. / 24 + x * (1. / 120)))
                      : (a = x * x,
                         b = 1. / 40320 + x * (1. / 362880) + a * (1. / 3628800 + x * (1. / 39916800)),
                         b = 1. / 24 + x * (1. / 120) + a * (1. / 720 + x * (1. / 5040)) + a * a * b,
                         1 + x + a * (0.5 + x * (1. / 6)) + a * a * b));
  }

  /// Of |x|, by the series of atanh on a mantissa from sqrt(1/2) to sqrt(2). That of 0 is -1e9.
  DATAWALL_INLINE constexpr V& log(V& x) {
    return octave = ((DATAWALL_BIT_CAST(Words, x) << 1 >> 1) + 0x95F619980C433) >> 52,
           a = DATAWALL_BIT_CAST(
               V, (DATAWALL_BIT_CAST(Words, x) << 1 >> 1) - (octave << 52) + Layout<double>::one),
           a = (a - 1) / (a + 1), b = a * a,
           a *= 2 + b * (2. / 3) +
                b * b *
                    (rough ? V{} + 2. / 5
                           : 2. / 5 + b * (2. / 7) +
                                 b * b * (2. / 9 + b * (2. / 11) + b * b * (2. / 13 + b * (2. / 15)))),
           x = x == 0 ? V{} - 1e9
                      : (DATAWALL_BIT_CAST(V, octave << 41 | two_to_11) - (2048 + 1023)) * ln2 + a;
  }
};

/// It carries its logarithm where that is known, so that a power of a count is one exponential.
struct Estimate {
  using X = Estimate;
  using Kernels = InPlace<Singles>;
  static constexpr bool is_formula_number = true;
  double value = 0, logarithm = 0;
  bool has_log = false;

  Estimate() = default;
  DATAWALL_INLINE constexpr Estimate(double x, double log_x = 0, bool known = false)
      : value(x), logarithm(log_x), has_log(known) {}

  // Each operator changes its own copy, and has forms for plain numbers, because a constructor is a statement
  // too.
  // clang-format off
  friend DATAWALL_INLINE constexpr X operator+(X a, X b) { return a.has_log = false, a.value += b.value, a; }
  friend DATAWALL_INLINE constexpr X operator+(X a, double b) { return a.has_log = false, a.value += b, a; }
  friend DATAWALL_INLINE constexpr X operator+(double a, X b) { return b.has_log = false, b.value += a, b; }
  friend DATAWALL_INLINE constexpr X operator-(X a, X b) { return a.has_log = false, a.value -= b.value, a; }
  friend DATAWALL_INLINE constexpr X operator*(X a, double b) { return a.has_log = false, a.value *= b, a; }
  friend DATAWALL_INLINE constexpr X operator*(double a, X b) { return b.has_log = false, b.value *= a, b; }
  friend DATAWALL_INLINE constexpr X operator*(X a, X b) {
    return a.has_log &= b.has_log, a.logarithm += b.logarithm, a.value *= b.value, a;
  }
  friend DATAWALL_INLINE constexpr X operator/(X a, X b) {
    return a.has_log &= b.has_log, a.logarithm -= b.logarithm,
           a.value = a.value == b.value ? 1 : a.value / (b.value == 0 ? 1e-100 : b.value), a;
  }
  // clang-format on

  // At run time the library's tables are quicker than the series, and a product is free to overflow.
  static DATAWALL_INLINE constexpr double log_of(double x) {
    return DATAWALL_IS_CONSTANT() ? Kernels{}.log(x) : x == 0 ? -1e9 : scalar::ln_of(magnitude(x));
  }
  static DATAWALL_INLINE constexpr X with_log(double x) { return {x, log_of(x), true}; }
  static DATAWALL_INLINE constexpr X from_log(double x, double copy = 0) {
    return {DATAWALL_IS_CONSTANT() ? Kernels{}.exp(copy = x)
                                   : scalar::exp2_within(scalar::stepped(clamped(x, -600, 690) * log2e)),
            x, true};
  }
  static DATAWALL_INLINE constexpr X exp(X x) { return from_log(x.value); }
  static DATAWALL_INLINE constexpr X log(X x) {
    return x.has_log ? x.logarithm : x.value >= 0 ? log_of(x.value) : not_a_number();
  }
  static DATAWALL_INLINE constexpr X power(X x, X y) {
    return x.has_log      ? from_log(x.logarithm * y.value)
           : x.value >= 0 ? from_log(log_of(x.value) * y.value)
                          : X(Value::power(x.value, y.value).value);
  }
  static DATAWALL_INLINE constexpr X root(X x, X n) { return power(x, 1 / n.value); }
  static DATAWALL_INLINE constexpr X smaller(X a, X b) { return a.value > b.value ? b : a; }
  static DATAWALL_INLINE constexpr X larger(X a, X b) { return a.value < b.value ? b : a; }
  static DATAWALL_INLINE constexpr X effective(X unique, X total, X decay) {
    return total.value <= unique.value || decay.value > 1e100
               ? total.value
               : (decay.value = unique.value * decay.value + 1e-150,
                  unique.value + decay.value * lost((total.value - unique.value) / decay.value));
  }
  /// 1 - e^-x
  static DATAWALL_INLINE constexpr double lost(double x) {
    return x < 1e-3 ? x - x * x * (0.5 - x * (1. / 6 - x / 24)) : 1 - from_log(-x).value;
  }
};

DATAWALL_END_DETAIL
