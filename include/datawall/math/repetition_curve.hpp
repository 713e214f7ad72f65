// Takes the formulas of repetition.hpp to any counts, with their checks. Scalar calls and batches share it.
#pragma once

#include "../core/run.hpp"
#include "functions.hpp"

DATAWALL_BEGIN_DETAIL

/// `decay` is unused, but harmless, if nothing `decays`.
struct Curve {
  double decay;
  bool decays;
};

DATAWALL_INLINE constexpr Curve curve_of(double decay) {
  return is_within(decay, 0, 1e200) ? Curve{decay, true} : Curve{1, false};
}

DATAWALL_INLINE constexpr Curve checked_curve(double decay) {
  require(is_positive(decay), "decay must be above 0, or no_decay, not {}", decay);
  return curve_of(decay);
}

DATAWALL_INLINE constexpr void check_exposure(double unique, double total, std::size_t index = no_index) {
  require_at(index, is_positive(unique), "unique_tokens must be above 0, not {}", unique);
  require_at(index, is_positive(total) || is_zero(total), "total tokens must be 0 or more, not {}", total);
}

/// By bits, which orders infinity and subnormals under any floating-point flags.
constexpr bool is_fresh(double unique, double total) {
  return is_zero(total) || is_unlimited(unique) || bits_of(total) <= bits_of(unique);
}

/// The exponentials of the formulas, for x of 0 or less.
template <bool rough>
struct Falling {
  /// It is 0 where it would be subnormal.
  static DATAWALL_INLINE constexpr double exp(double x) {
    return scalar::halved<rough>(fenced(lesser(x * -log2e, scalar::most_halvings<double>)));
  }
  /// e^x - 1, accurate near 0. e^-40 is lost in any sum with 1.
  static DATAWALL_INLINE constexpr double expm1(double x) {
    return scalar::change_of(scalar::decayed<rough>(fenced(lesser(-x, 40))));
  }
};

/// EffectiveTokens or MarginalValue at one decay.
template <class Formula>
struct CurveAt : Curve {
  /// Arrays of doubles, and of floats, up to this long take less time as scalar calls than on vectors.
  static constexpr std::size_t longest_singly[] = {26, 26};

  /// Any smaller decay gives the same, but could make R/R* overflow.
  DATAWALL_INLINE constexpr explicit CurveAt(const Curve& curve)
      : Curve{greater(curve.decay, 1e-100), curve.decays} {}

  template <bool rough = false>
  DATAWALL_INLINE constexpr double usual(double unique, double total) const {
    if (!decays) return Formula::is_slope ? 1 : total;
    const double value = Formula::template of<Falling<rough>>(lesser(unique, total), total, decay);
    return Formula::is_slope ? value : fenced(lesser(value, total));  // unfenced, g++ would branch
  }

  /// The curve depends on D/U alone, so extreme counts are taken at U = 1. It is level long before 1000 R*.
  DATAWALL_COLD static constexpr double extreme(CurveAt curve, double unique, double total,
                                                std::size_t index) {
    check_exposure(unique, total, index);
    if (is_fresh(unique, total) || !curve.decays) return Formula::is_slope ? 1 : total;
    const double value = curve.usual(1, lesser(saturating_ratio(total, unique), 2 + 1000 * curve.decay));
    return Formula::is_slope ? value : lesser(saturating_product(unique, value), lesser(total, unlimited));
  }
};

/// One checked value. It takes a run's three counts, as a law does.
template <class Result, class Formula, class U, class D>
DATAWALL_INLINE constexpr Result value_at(std::size_t index, const CurveAt<Formula>& curve, double /*params*/,
                                          U unique, D total) {
  if (DATAWALL_LIKELY(are_usual(unique, total))) {
    return static_cast<Result>(curve.template usual<sizeof(Result) == 4>(
        conversion::saturated<double>(unique), conversion::saturated<double>(total)));
  }
  return narrowed<Result>(CurveAt<Formula>::extreme(curve, widened(unique), widened(total), index), index);
}

DATAWALL_END_DETAIL
