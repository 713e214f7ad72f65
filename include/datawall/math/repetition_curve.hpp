// The repetition curve and its slope at any counts, with their checks. Scalar calls and batches share it.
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

/// D', or with `marginal` its slope. That is taken in halvings, so its `decay` is the half-life.
template <bool marginal>
struct CurveAt : Curve {
  /// Arrays up to this long take less time as scalar calls than vectors take to start.
  template <class Out>
  static constexpr std::size_t longest_singly = 26;

  DATAWALL_INLINE constexpr explicit CurveAt(const Curve& curve)
      : Curve{marginal ? curve.decay * ln2 : curve.decay, curve.decays} {}

  template <bool rough = false>
  DATAWALL_INLINE constexpr double usual(double unique, double total) const {
    if (!decays) return marginal ? 1 : total;
    if (marginal)
      return scalar::halved<rough>(
          scalar::stretch(decay, unique, total, scalar::most_halvings<double>).scales);
    // Without the fence, g++ would branch.
    return scalar::fenced(
        lesser(scalar::effective<rough>(decay, scalar::stretch(decay, unique, total)), total));
  }

  /// The curve depends on D/U alone, so extreme counts are taken at U = 1.
  DATAWALL_COLD static constexpr double extreme(CurveAt curve, double unique, double total,
                                                std::size_t index) {
    check_exposure(unique, total, index);
    if (is_fresh(unique, total) || !curve.decays) return marginal ? 1 : total;
    const double value = curve.usual(1, saturating_ratio(total, unique));
    return marginal ? value : lesser(saturating_product(unique, value), lesser(total, unlimited));
  }
};

/// One checked value. It takes a run's three counts, as a law does.
template <class Result, bool marginal, class U, class D>
DATAWALL_INLINE constexpr Result value_at(std::size_t index, const CurveAt<marginal>& curve,
                                          double /*params*/, U unique, D total) {
  if (DATAWALL_LIKELY(are_usual(unique, total))) {
    return static_cast<Result>(curve.template usual<sizeof(Result) == 4>(
        conversion::saturated<double>(unique), conversion::saturated<double>(total)));
  }
  return narrowed<Result>(CurveAt<marginal>::extreme(curve, widened(unique), widened(total), index), index);
}

DATAWALL_END_DETAIL
