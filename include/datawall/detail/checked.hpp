// One value of a formula, with its inputs checked. Scalar calls and batches share it.
#pragma once

#include "error.hpp"
#include "evaluate.hpp"
#include "math.hpp"

DATAWALL_BEGIN_DETAIL

DATAWALL_INLINE constexpr void check_unique(double unique, std::size_t index = no_index) {
  require_at(index, is_positive(unique), "unique_tokens must be above 0, not {}", unique);
}

DATAWALL_INLINE constexpr void check_exposure(double unique, double total, std::size_t index = no_index) {
  check_unique(unique, index);
  require_at(index, is_positive(total) || is_zero(total), "total tokens must be 0 or more, not {}", total);
}

DATAWALL_INLINE constexpr Curve<double> curve_of(double decay) {
  return is_within(decay, 0, 1e200) ? Curve<double>{decay, true} : Curve<double>{1, false};
}

DATAWALL_INLINE constexpr Curve<double> checked_curve(double decay) {
  require(is_positive(decay), "decay must be above 0, or no_decay, not {}", decay);
  return curve_of(decay);
}

template <template <class> class Form>
DATAWALL_INLINE constexpr Form<double> curve_form(double decay) {
  Curve<double> curve = checked_curve(decay);
  if constexpr (std::is_same_v<Form<double>, MarginalForm<double>>) curve.decay *= ln2;
  return {curve};
}

/// By bits, which orders infinity and subnormals under any floating-point flags.
constexpr bool is_fresh(double unique, double total) {
  return is_zero(total) || is_unlimited(unique) || bits_of(total) <= bits_of(unique);
}

/// The curve depends on D/U alone, so extreme counts are taken at U = 1.
constexpr double value_at_extremes(const EffectiveForm<double>& form, double unique, double total) {
  if (is_fresh(unique, total) || !form.curve.decays) return total;
  const double gain = scalar::evaluate(form, 1.0, saturating_ratio(total, unique));
  return lesser(saturating_product(unique, gain), lesser(total, unlimited));
}

constexpr double value_at_extremes(const MarginalForm<double>& form, double unique, double total) {
  return is_fresh(unique, total) ? 1 : scalar::evaluate(form, 1.0, saturating_ratio(total, unique));
}

template <class Form>
DATAWALL_COLD constexpr double odd_curve_value(std::size_t index, Form form, double unique, double total) {
  check_exposure(unique, total, index);
  return value_at_extremes(form, unique, total);
}

DATAWALL_INLINE constexpr void check_params(double params, std::size_t index = no_index) {
  require_at(index, is_count(params), "params must be finite and above 0 (1e-50 to 1e50), not {}", params);
}

DATAWALL_INLINE constexpr void check_tokens(double tokens, std::size_t index = no_index) {
  require_at(index, is_count(tokens), "tokens must be finite and above 0 (1e-50 to 1e50), not {}", tokens);
}

DATAWALL_INLINE constexpr double checked_corpus(double unique, std::size_t index = no_index) {
  require_at(index, is_positive(unique) && bits_of(unique) >= bits_of(least_count),
             "unique_tokens must be above 0 (at least 1e-50), not {}", unique);
  return DATAWALL_LIKELY(bits_of(unique) < bits_of(unlimited)) ? unique : unlimited;
}

/// Returns the unique tokens, with infinity made `unlimited`.
DATAWALL_INLINE constexpr double check_run(double params, double unique, double tokens, std::size_t index) {
  check_params(params, index);
  const double corpus = checked_corpus(unique, index);
  check_tokens(tokens, index);
  return corpus;
}

/// A kernel's powers stop at a least and a greatest value. Results that reach them are refused.
DATAWALL_INLINE constexpr double checked_loss(double loss, std::size_t index = no_index) {
  require_at(index, is_within(loss, 1e-200, 1e100), "the law gives this run a loss outside 1e-200 to 1e100");
  return loss;
}

/// Whether U_N is far enough from underflow to be right.
DATAWALL_INLINE constexpr bool has_support(const DecayForm<double>& form, double seen) {
  const Support<double>& support = form.support;
  if (!form.params.decays) return true;
  if (support.proportional)
    return support.scale > 1e-230 || (support.scale > 1e-300 && support.scale * seen > 1e-280);
  const double log_scale = support.log_scale.whole + support.log_scale.part;
  return log_scale - 167 * support.power.value > -930 ||
         log_scale + support.power.value * scalar::exponent_of(seen) > -930;
}

DATAWALL_INLINE constexpr void check_support(const DecayForm<double>& form, double seen, std::size_t index) {
  require_at(index, has_support(form, seen),
             "alpha, beta, A and B leave {} unique tokens supporting under 1e-280 parameters", seen);
}

/// Whether all are from 2^-16 to 2^112: counts that need no closer look, and fit a float.
template <class... Counts>
DATAWALL_INLINE constexpr bool are_usual(Counts... counts) {
  using T = Real<Counts...>;
  using Bits = typename Layout<T>::Bits;
  constexpr Bits least = Layout<T>::one - 16 * Layout<T>::unit;
  return ((conversion::bits_in(static_cast<T>(counts)) - least) | ...) < 128 * Layout<T>::unit;
}

/// One checked evaluation of any formula.
template <class Result, class Form, class N, class U, class D>
DATAWALL_INLINE constexpr Result value_at(std::size_t index, const Form& form, N params, U unique, D tokens) {
  auto u = conversion::saturated<double>(unique);
  const auto d = conversion::saturated<double>(tokens);
  if constexpr (is_law<Form>) {
    const auto n = conversion::saturated<double>(params);
    if (!DATAWALL_LIKELY(are_usual(params, unique, tokens)))
      u = check_run(widened(params), widened(unique), widened(tokens), index);
    if constexpr (std::is_same_v<Form, DecayForm<double>>) check_support(form, lesser(u, d), index);
    const double loss = scalar::evaluate<Result>(form, n, u, d);
    if (DATAWALL_LIKELY(is_within(loss, 1e-200, 1e38))) return static_cast<Result>(loss);
    return narrowed<Result>(checked_loss(loss, index), index);
  } else {
    if (DATAWALL_LIKELY(are_usual(unique, tokens)))
      return static_cast<Result>(scalar::evaluate<Result>(form, u, d));
    return narrowed<Result>(odd_curve_value(index, form, widened(unique), widened(tokens)), index);
  }
}

DATAWALL_END_DETAIL
