// The number with which the planner descends: an Estimate, with its first and second derivatives in two
// coordinates x and y. At a kink they are those of one side.
#pragma once

#include "estimate.hpp"

DATAWALL_BEGIN_DETAIL

struct Taylor {
  static constexpr bool is_formula_number = true;
  Estimate level;
  double x = 0, y = 0, xx = 0, xy = 0, yy = 0;

  Taylor() = default;
  DATAWALL_INLINE constexpr Taylor(double constant) : level(constant) {}
  DATAWALL_INLINE constexpr Taylor(Estimate at, double dx = 0, double dy = 0, double dxx = 0, double dxy = 0,
                                   double dyy = 0)
      : level(at), x(dx), y(dy), xx(dxx), xy(dxy), yy(dyy) {}

  using X = Taylor;
  friend DATAWALL_INLINE constexpr X operator+(X a, double b) { return a.level = a.level + b, a; }
  friend DATAWALL_INLINE constexpr X operator+(double a, X b) { return b.level = b.level + a, b; }
  friend DATAWALL_INLINE constexpr X operator+(const X& a, const X& b) {
    return {a.level.value + b.level.value, a.x + b.x, a.y + b.y, a.xx + b.xx, a.xy + b.xy, a.yy + b.yy};
  }
  friend DATAWALL_INLINE constexpr X operator-(const X& a, const X& b) {
    return {a.level.value - b.level.value, a.x - b.x, a.y - b.y, a.xx - b.xx, a.xy - b.xy, a.yy - b.yy};
  }
  friend DATAWALL_INLINE constexpr X operator*(const X& a, double b) {
    return {a.level * b, a.x * b, a.y * b, a.xx * b, a.xy * b, a.yy * b};
  }
  friend DATAWALL_INLINE constexpr X operator*(double a, const X& b) { return b * a; }
  friend DATAWALL_INLINE constexpr X operator*(const X& a, const X& b) {
    const double u = a.level.value, v = b.level.value;
    return {a.level * b.level,
            a.x * v + u * b.x,
            a.y * v + u * b.y,
            a.xx * v + 2 * a.x * b.x + u * b.xx,
            a.xy * v + a.x * b.y + a.y * b.x + u * b.xy,
            a.yy * v + 2 * a.y * b.y + u * b.yy};
  }
  friend DATAWALL_INLINE constexpr X operator/(const X& a, const X& b) {
    const Estimate q = a.level / b.level;
    const double per = b.inverse(), dx = (a.x - q.value * b.x) * per, dy = (a.y - q.value * b.y) * per;
    return {q,
            dx,
            dy,
            (a.xx - 2 * dx * b.x - q.value * b.xx) * per,
            (a.xy - dx * b.y - dy * b.x - q.value * b.xy) * per,
            (a.yy - 2 * dy * b.y - q.value * b.yy) * per};
  }

  static DATAWALL_INLINE constexpr X exp(const X& a) {
    const Estimate result = Estimate::exp(a.level);
    return a.through(result, result.value, 1);
  }
  static DATAWALL_INLINE constexpr X log(const X& a) {
    return a.through(Estimate::log(a.level), a.inverse(), -a.inverse());
  }
  static DATAWALL_INLINE constexpr X power(const X& a, const X& b) {
    if (b.x != 0 || b.y != 0) return exp(b * log(a));
    const double n = b.level.value;
    const Estimate result = Estimate::power(a.level, n);
    if (a.level.value == 0) return a.through(result, n < 1 ? 1e30 : n == 1 ? 1 : 0, 0);
    return a.through(result, result.value * (n * a.inverse()), (n - 1) * a.inverse());
  }
  static DATAWALL_INLINE constexpr X root(const X& a, const X& n) { return power(a, 1 / n); }
  static DATAWALL_INLINE constexpr X smaller(X a, X b) { return a.level.value > b.level.value ? b : a; }
  static DATAWALL_INLINE constexpr X larger(X a, X b) { return a.level.value < b.level.value ? b : a; }
  static DATAWALL_INLINE constexpr X effective(const X& unique, const X& total, const X& decay) {
    if (total.level.value < unique.level.value || decay.level.value > 1e100) return total;
    const X reach = unique * decay + 1e-100;
    const X scales = (total - unique) / reach;
    const double lost = Estimate::lost(scales.level.value);
    return unique + reach * scales.through(lost, 1 - lost, -1);
  }

 private:
  DATAWALL_INLINE constexpr double inverse() const { return level.value == 0 ? 0 : 1 / level.value; }

  /// The chain rule, for a function with this result and slope, whose second derivative is slope * growth.
  DATAWALL_INLINE constexpr X through(Estimate result, double slope, double growth) const {
    return {result,
            slope * x,
            slope * y,
            slope * xx + slope * x * (growth * x),
            slope * xy + slope * x * (growth * y),
            slope * yy + slope * y * (growth * y)};
  }
};

DATAWALL_END_DETAIL
