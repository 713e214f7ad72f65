// The number that carries a formula's derivatives in a few directions. At a kink each is the one going
// forward.
#pragma once

#include "value.hpp"

DATAWALL_BEGIN_DETAIL

template <std::size_t... k>
struct Sloped {
  static constexpr bool is_formula_number = true;
  /// Stands for an infinite slope, and leaves room for constant evaluation to multiply it.
  static constexpr double vertical = 1e200;
  double value = 0, slopes[sizeof...(k)] = {};

  Sloped() = default;
  template <class... Slopes>
  DATAWALL_INLINE constexpr Sloped(double x, Slopes... dx) : value(x), slopes{dx...} {}

  using X = Sloped;
  friend DATAWALL_INLINE constexpr X operator+(X a, X b) {
    return {a.value + b.value, a.slopes[k] + b.slopes[k]...};
  }
  friend DATAWALL_INLINE constexpr X operator-(X a, X b) {
    return {fenced(a.value - b.value), a.slopes[k] - b.slopes[k]...};
  }
  friend DATAWALL_INLINE constexpr X operator*(X a, X b) {
    return {a.value * b.value, a.slopes[k] * b.value + a.value * b.slopes[k]...};
  }
  friend DATAWALL_INLINE constexpr X operator*(double a, X b) { return {a * b.value, a * b.slopes[k]...}; }
  friend DATAWALL_INLINE constexpr X operator/(X a, X b) {
    const double ratio = (Value(a.value) / b.value).value;
    return {ratio, (a.slopes[k] - ratio * b.slopes[k]) / b.value...};
  }

  static DATAWALL_INLINE constexpr X power(X x, X y) {
    const double result = Value::power(x.value, y.value).value;
    if (is_zero(x.value))
      return {result, (y.value > 1 || x.slopes[k] == 0 ? 0 : y.value < 1 ? vertical : x.slopes[k])...};
    if (!is_finite(result)) return result;
    const double log_x = y.is_level() ? 0 : ln(x.value);
    return {result, result * (y.value * (x.slopes[k] / x.value) + log_x * y.slopes[k])...};
  }
  static DATAWALL_INLINE constexpr X root(X x, X n) {
    return power(x, n.is_level() ? X(1 / n.value) : 1 / n);
  }
  static DATAWALL_INLINE constexpr X log(X x) {
    return {Value::log(x.value).value, x.slopes[k] / x.value...};
  }
  static DATAWALL_INLINE constexpr X exp(X x) {
    const double result = Value::exp(x.value).value;
    return {result, result * x.slopes[k]...};
  }

  static DATAWALL_INLINE constexpr X smaller(X a, X b) {
    return a.value == b.value ? X(a.value, lesser(a.slopes[k], b.slopes[k])...) : a.value < b.value ? a : b;
  }
  static DATAWALL_INLINE constexpr X larger(X a, X b) {
    return a.value == b.value ? X(a.value, greater(a.slopes[k], b.slopes[k])...) : a.value < b.value ? b : a;
  }

  /// The curve is homogeneous in its two counts, which gives its slope in the fresh one.
  static DATAWALL_INLINE constexpr X effective(X unique, X total, X decay) {
    const Curve curve = curve_of(decay.value);
    if (total.value <= unique.value || !curve.decays) return total;
    const double useful = Value::effective(unique.value, total.value, decay.value).value;
    const auto left = value_at<double>(no_index, CurveAt<MarginalValue>(curve), 0, unique.value, total.value);
    const double by_unique = useful - left * total.value;
    const double by_decay = decay.is_level() ? 0 : (by_unique - (1 - left) * unique.value) / decay.value;
    return {useful, left * total.slopes[k] + by_unique / unique.value * unique.slopes[k] +
                        by_decay * decay.slopes[k]...};
  }

 private:
  DATAWALL_INLINE constexpr bool is_level() const { return ((slopes[k] == 0) && ...); }
};

DATAWALL_END_DETAIL
