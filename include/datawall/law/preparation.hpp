// Checks a law, and turns its constants into the form that its kernel reads.
#pragma once

#include "../detail/checked.hpp"
#include "types.hpp"

DATAWALL_BEGIN_DETAIL

DATAWALL_INLINE constexpr bool is_exponent(double x) { return is_within(x, 1e-6, 100); }

/// The run in doubles, with infinite unique tokens made `unlimited`.
template <class T>
DATAWALL_INLINE constexpr Run checked(const BasicRun<T>& run, std::size_t index = no_index) {
  const double params = widened(run.params);
  const double tokens = widened(run.tokens);
  return {params, check_run(params, widened(run.unique_tokens), tokens, index), tokens};
}

/// Notes whether every rule holds. Unless it `refuses` bad input, that takes no branch.
struct Rules {
  bool refuses;
  bool hold = true;

  DATAWALL_INLINE constexpr void require(bool holds, const char* cause, double value) {
    detail::require(holds || !refuses, cause, value);
    hold &= holds;
  }
};

DATAWALL_INLINE constexpr void check(const Chinchilla& law, Rules& rules) {
  rules.require(is_zero_or_count(law.E), "E must be finite and 0 or more (at most 1e50), not {}", law.E);
  rules.require(is_count(law.A), "A must be finite and above 0 (1e-50 to 1e50), not {}", law.A);
  rules.require(is_count(law.B), "B must be finite and above 0 (1e-50 to 1e50), not {}", law.B);
  rules.require(is_exponent(law.alpha), "alpha must be finite and above 0 (1e-6 to 100), not {}", law.alpha);
  rules.require(is_exponent(law.beta), "beta must be finite and above 0 (1e-6 to 100), not {}", law.beta);
}

DATAWALL_INLINE constexpr void check(const DecayLaw& law, Rules& rules) {
  check(law.chinchilla, rules);
  rules.require(is_positive(law.data_decay), "data_decay must be above 0, or no_decay, not {}",
                law.data_decay);
  rules.require(is_positive(law.param_decay), "param_decay must be above 0, or no_decay, not {}",
                law.param_decay);
}

DATAWALL_INLINE constexpr void check(const OverfitLaw& law, Rules& rules) {
  check(law.chinchilla, rules);
  rules.require(is_zero_or_count(law.P), "P must be finite and 0 or more (at most 1e50), not {}", law.P);
  rules.require(is_exponent(law.delta), "delta must be finite and above 0 (1e-6 to 100), not {}", law.delta);
  rules.require(is_exponent(law.kappa), "kappa must be finite and above 0 (1e-6 to 100), not {}", law.kappa);
  rules.require(is_within(law.gamma, 0, 100) || is_zero(law.gamma),
                "gamma must be finite and 0 or more (at most 100), not {}", law.gamma);
}

template <class Law>
DATAWALL_INLINE constexpr bool is_valid(const Law& law, bool refuse) {
  Rules rules{refuse};
  check(law, rules);
  return rules.hold;
}

DATAWALL_INLINE constexpr ChinchillaForm<double> unchecked_form(const Chinchilla& law) {
  return {law.E, law.A, law.B, exponent(-law.alpha), exponent(-law.beta)};
}

/// U_N = G (G U)^(beta/alpha) = (alpha A / beta B)^(1/alpha) U^(beta/alpha)
DATAWALL_INLINE constexpr Support<double> support_of(const Chinchilla& law) {
  const Log2<double> log_balance = scalar::log2_of(law.A / law.B * (law.alpha / law.beta));
  const Exponent<double> root = quotient(1, law.alpha);
  return {is_same(law.alpha, law.beta), scalar::power_of(log_balance, root), scalar::times(log_balance, root),
          quotient(law.beta, law.alpha)};
}

DATAWALL_INLINE constexpr DecayForm<double> unchecked_form(const DecayLaw& law) {
  DecayForm<double> form{unchecked_form(law.chinchilla), curve_of(law.data_decay), curve_of(law.param_decay),
                         support_of(law.chinchilla)};
  form.support.proportional &= form.params.decays;
  return form;
}

DATAWALL_INLINE constexpr OverfitForm<double> unchecked_form(const OverfitLaw& law) {
  OverfitForm<double> form{unchecked_form(law.chinchilla),
                           false,
                           law.P,
                           scalar::log2_of(law.P),
                           exponent(law.delta),
                           exponent(law.kappa),
                           product(-law.kappa, law.gamma)};
  form.linear = law.P < DBL_MIN || (is_same(law.delta, 1) && is_same(law.kappa, 1) && is_same(law.gamma, 1));
  return form;
}

/// Checks a law and prepares its constants. At run time the arithmetic comes before the first branch, so a
/// compiler can take it out of the caller's loop.
template <class Law>
DATAWALL_INLINE constexpr auto form_of(const Law& law) {
  const bool valid = is_valid(law, __builtin_is_constant_evaluated());
  const auto form = unchecked_form(law);
  if (!DATAWALL_LIKELY(valid)) is_valid(law, true);
  return form;
}

constexpr const Chinchilla& base_of(const Chinchilla& law) { return law; }
template <class Law>
constexpr const Chinchilla& base_of(const Law& law) {
  return law.chinchilla;
}

DATAWALL_END_DETAIL
