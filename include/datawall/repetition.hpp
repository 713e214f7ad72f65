// What a repeated token is worth (Muennighoff et al. 2023, arXiv 2305.16264).
//
// `unique` is U, the unique tokens available: above 0, or `unlimited`. `total` is D, the tokens processed:
// 0 or more. `decay` is R*: above 0, or `no_decay`. A result is float if the counts are, else double.
#pragma once

#include "math/repetition_curve.hpp"

namespace datawall {

/// R* as fitted on C4. It is a decay scale, not a half-life.
inline constexpr double default_decay = 15.4;

/// Repeats lose no value. Infinity, and any decay from 1e200 up, mean the same.
inline constexpr double no_decay = unlimited;

/// The rule of thumb: up to 1, 4, 16 and 40 epochs, and beyond.
enum class Regime { fresh, nearly_free, diminishing, poor, exhausted };

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

// The paper's two formulas, for D tokens of which U are unique. They have R = D/U - 1 repeats.
// `fenced` keeps -ffast-math from regrouping, and Math has the library's constexpr exponentials.

/// D' = U + U R* (1 - e^(-R/R*))
struct EffectiveTokens {
  static constexpr bool is_slope = false;
  template <class Math>
  static DATAWALL_INLINE constexpr double of(double U, double D, double R_star) {
    const double U_R_star = fenced(U * R_star), R_over_R_star = fenced(D - U) / U_R_star;
    return U - U_R_star * Math::expm1(-R_over_R_star);
  }
};

/// dD'/dD = e^(-R/R*)
struct MarginalValue {
  static constexpr bool is_slope = true;
  template <class Math>
  static DATAWALL_INLINE constexpr double of(double U, double D, double R_star) {
    const double R_over_R_star = fenced(D - U) / (U * R_star);
    return Math::exp(-R_over_R_star);
  }
};

template <class Formula, class T>
DATAWALL_ENTRY constexpr T on_curve(T unique, T total, double decay) {
  return value_at<T>(no_index, CurveAt<Formula>(checked_curve(decay)), 0, unique, total);
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// D': the fresh tokens that would teach as much. It is D in the first epoch. Within 4 ULP.
template <class U, class D, class R = double, class T = detail::Real<U, D>>
DATAWALL_NODISCARD DATAWALL_INLINE constexpr T effective_tokens(U unique, D total, R decay = default_decay) {
  return detail::on_curve<detail::EffectiveTokens>(detail::as_real<T>(unique), detail::as_real<T>(total),
                                                   detail::widened(decay));
}

/// dD'/dD: what the next token is worth, as a fraction of a fresh one. 1 in the first epoch.
/// Within 4 + 4 R/R* ULP; 0 where it would be under 1e-307.
template <class U, class D, class R = double, class T = detail::Real<U, D>>
DATAWALL_NODISCARD DATAWALL_INLINE constexpr T marginal_value(U unique, D total, R decay = default_decay) {
  return detail::on_curve<detail::MarginalValue>(detail::as_real<T>(unique), detail::as_real<T>(total),
                                                 detail::widened(decay));
}

/// D/U
template <class U, class D>
DATAWALL_NODISCARD constexpr detail::Real<U, D> epochs(U unique, D total) {
  const double u = detail::widened(unique);
  const double d = detail::widened(total);
  detail::check_exposure(u, d);
  return detail::narrowed<detail::Real<U, D>>(detail::is_zero(d) ? 0 : detail::saturating_ratio(d, u));
}

/// R = D/U - 1, and 0 in the first epoch.
template <class U, class D>
DATAWALL_NODISCARD constexpr detail::Real<U, D> repeats(U unique, D total) {
  const double u = detail::widened(unique);
  const double d = detail::widened(total);
  detail::check_exposure(u, d);
  if (detail::is_fresh(u, d)) return 0;
  return detail::narrowed<detail::Real<U, D>>(detail::is_unlimited(d) ? unlimited
                                                                      : detail::saturating_ratio(d - u, u));
}

/// D'/D: the share of the processed tokens that counts.
template <class U, class D, class R = double>
DATAWALL_NODISCARD constexpr detail::Real<U, D> effective_share(U unique, D total, R decay = default_decay) {
  const double d = detail::widened(total);
  const double effective = effective_tokens(detail::widened(unique), d, decay);
  if (detail::is_same(effective, d)) return 1;
  return detail::narrowed<detail::Real<U, D>>(detail::saturating_ratio(effective, d));
}

/// U (1 + R*): what D' tends to, however long the run.
template <class U, class R = double>
DATAWALL_NODISCARD constexpr detail::Real<U> effective_ceiling(U unique, R decay = default_decay) {
  const auto curve = detail::checked_curve(detail::widened(decay));
  const double corpus = detail::widened(unique);
  detail::check_exposure(corpus, 0);
  return detail::narrowed<detail::Real<U>>(curve.decays ? detail::saturating_product(corpus, 1 + curve.decay)
                                                        : unlimited);
}

/// R* ln 2: the repeats after which a token is worth half. The epoch count is one more.
template <class R = double>
DATAWALL_NODISCARD constexpr detail::Real<R> half_life(R decay = default_decay) {
  const auto curve = detail::checked_curve(detail::widened(decay));
  return detail::narrowed<detail::Real<R>>(curve.decays ? curve.decay * detail::ln2 : unlimited);
}

/// The rule of thumb for D/U epochs. One token past the data is no longer `fresh`.
template <class U, class D>
DATAWALL_NODISCARD constexpr Regime regime(U unique, D total) {
  const double count = repeats(detail::widened(unique), detail::widened(total));
  if (count <= 0) return Regime::fresh;
  if (count <= 3) return Regime::nearly_free;
  if (count <= 15) return Regime::diminishing;
  return count <= 39 ? Regime::poor : Regime::exhausted;
}

/// The D whose effective tokens are `effective`. Empty at or past the ceiling.
template <class U, class D, class R = double>
DATAWALL_NODISCARD constexpr std::optional<detail::Real<U, D>> tokens_for_effective(U unique, D effective,
                                                                                    R decay = default_decay) {
  using Result = detail::Real<U, D>;
  const double u = detail::widened(unique);
  const double wanted = detail::widened(effective);
  detail::require(detail::is_positive(wanted) || detail::is_zero(wanted),
                  "effective tokens must be 0 or more, not {}", wanted);
  const double ceiling = detail::widened(effective_ceiling(static_cast<Result>(unique), decay));
  const auto curve = detail::curve_of(detail::widened(decay));
  if (detail::is_unlimited(wanted)) return std::nullopt;
  if (detail::is_fresh(u, wanted) || !curve.decays) return detail::some(detail::narrowed<Result>(wanted));
  if (wanted >= ceiling) return std::nullopt;
  const double spent = detail::lesser(repeats(u, wanted) / curve.decay, 1 - DBL_EPSILON / 2);
  return detail::some(detail::narrowed<Result>(
      detail::saturating_product(u, 1 + curve.decay * detail::decay_to_lose(spent))));
}

/// 1 - R* ln(threshold): the epochs at which the marginal value falls to a threshold in (0, 1].
template <class M, class R = double>
DATAWALL_NODISCARD constexpr detail::Real<M> epochs_at_marginal_value(M threshold, R decay = default_decay) {
  const double value = detail::widened(threshold);
  detail::require(detail::is_within(value, DBL_MIN, 1), "threshold must be from 1e-307 to 1, not {}", value);
  const auto curve = detail::checked_curve(detail::widened(decay));
  if (value >= 1) return 1;
  const double scales = value > 0.5 ? detail::decay_to_lose(1 - value) : -detail::ln(value);
  return detail::narrowed<detail::Real<M>>(curve.decays ? 1 + curve.decay * scales : unlimited);
}

DATAWALL_END
