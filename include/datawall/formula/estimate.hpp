// The number with which the planner tries thousands of runs: a formula's value to about 1e-14.
//
// It carries its logarithm where that is known, so that a power of a count is one exponential. Its functions
// are single statements, because Clang allows constant evaluation a million of those.
#pragma once

#include "value.hpp"

DATAWALL_BEGIN_DETAIL

struct Estimate {
  using Table = scalar::Tables<double, 7>;
  static constexpr bool is_formula_number = true;
  static constexpr double log_of_zero = -1e9;
  /// Where exponentials stop. Constant evaluation may not overflow, so there a few must be safe to multiply.
  static constexpr double least_log = -600, most_log = 1024 * ln2, most_constant_log = 230;
  double value = 0, logarithm = 0;
  bool has_log = false;

  Estimate() = default;
  DATAWALL_INLINE constexpr Estimate(double x, double log_x = 0, bool known = false)
      : value(x), logarithm(log_x), has_log(known) {}

  // Each operator changes its own copy, and has forms for plain numbers, because a constructor is a statement
  // too.
  // clang-format off
  using X = Estimate;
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
           a.value = a.value == b.value ? 1 : a.value / (DATAWALL_IS_CONSTANT() && b.value == 0 ? 1e-200 : b.value), a;
  }
  // clang-format on

  static DATAWALL_INLINE constexpr Estimate from_log(double x, double held = 0) {
    return held = DATAWALL_IS_CONSTANT() ? most_constant_log : most_log,
           held = x < least_log ? least_log
                  : x > held    ? held
                                : x,
           Estimate(exp_near(held, DATAWALL_BIT_CAST(std::uint64_t, held * log2e + scalar::to_step<double>)),
                    x, true);
  }
  static DATAWALL_INLINE constexpr Estimate exp(Estimate x) { return from_log(x.value); }
  static DATAWALL_INLINE constexpr Estimate log(Estimate x) {
    return x.has_log ? x.logarithm : log_of(x.value);
  }
  static DATAWALL_INLINE constexpr Estimate power(Estimate x, Estimate y) {
    return x.has_log     ? from_log(x.logarithm * y.value)
           : x.value < 0 ? Estimate(Value::power(x.value, y.value).value)
                         : from_log(log_of(x.value) * y.value);
  }
  static DATAWALL_INLINE constexpr Estimate root(Estimate x, Estimate n) { return power(x, 1 / n.value); }
  static DATAWALL_INLINE constexpr Estimate smaller(Estimate a, Estimate b) {
    return a.value > b.value ? b : a;
  }
  static DATAWALL_INLINE constexpr Estimate larger(Estimate a, Estimate b) {
    return a.value < b.value ? b : a;
  }
  static DATAWALL_INLINE constexpr Estimate effective(Estimate unique, Estimate total, Estimate decay) {
    return total.value <= unique.value || decay.value > 1e100 ? total.value
           : unique.value * decay.value < 1e-200
               ? unique.value
               : unique.value + unique.value * decay.value *
                                    lost((total.value - unique.value) / (unique.value * decay.value));
  }

  static DATAWALL_INLINE constexpr double log_of(double x) {
    return x > DBL_MAX    ? -log_of_zero
           : x >= DBL_MIN ? log_in_row(DATAWALL_BIT_CAST(std::uint64_t, x),
                                       DATAWALL_BIT_CAST(std::uint64_t, x) >> 44 & 254)
           : x >= 0       ? log_of_zero
                          : not_a_number();
  }

 private:
  /// The low bits of `step` count 128ths of an octave, from 2^-1023.
  static DATAWALL_INLINE constexpr double exp_near(double x, std::uint64_t step) {
    return x -= (static_cast<int>(step & 0x3FFFF) - 1023 * 128) * (ln2 / 128),
           DATAWALL_BIT_CAST(double, (step >> 7 << 52) +
                                         DATAWALL_BIT_CAST(std::uint64_t, Table::exp_rows[step * 2 & 254]) -
                                         Layout<double>::one) *
               (1 + x + x * x * (0.5 + x * (1. / 6) + x * x * (1. / 24)));
  }
  /// 1 - e^-x
  static DATAWALL_INLINE constexpr double lost(double x) {
    return x < 1e-3 ? x - x * x * (0.5 - x * (1. / 6 - x / 24)) : 1 - from_log(-x).value;
  }
  static DATAWALL_INLINE constexpr double log_in_row(std::uint64_t bits, std::uint64_t row, double r = 0) {
    return r = DATAWALL_BIT_CAST(double, bits << 12 >> 12 | Layout<double>::one) * Table::log_rows[row] - 1,
           (static_cast<int>(bits >> 52) - 1023 + Table::log_rows[row + 1]) * ln2 +
               (r + r * r * (r * (1. / 3) - 0.5 + r * r * (r * 0.2 - 0.25)));
  }
};

DATAWALL_END_DETAIL
