// The loss of a run, in nats, under three laws.
//
// Parameters, tokens, A and B must be from 1e-50 to 1e50, and exponents from 1e-6 to 100.
#pragma once

#include "repetition.hpp"

namespace datawall {

/// N parameters trained on D tokens, drawn from U unique ones.
template <class T>
struct BasicRun {
  T params{};
  T unique_tokens{};
  T tokens{};

  DATAWALL_SETTER(BasicRun, params)
  DATAWALL_SETTER(BasicRun, unique_tokens)
  DATAWALL_SETTER(BasicRun, tokens)
};
using Run = BasicRun<double>;

/// L = E + A/N^alpha + B/D^beta (Hoffmann et al. 2022). Every token counts as new.
struct Chinchilla {
  double E{}, A{}, B{}, alpha{}, beta{};
};

/// L = E + A/N'^alpha + B/D'^beta (Muennighoff et al. 2023). It never predicts harm.
struct DecayLaw {
  Chinchilla chinchilla{};
  double data_decay{};
  double param_decay{};
};

/// L = E + A/N^alpha + B/D^beta + P R^delta (N/U^gamma)^kappa (Lovelace et al. 2026).
struct OverfitLaw {
  Chinchilla chinchilla{};
  double P{};
  double delta = 1, kappa = 1, gamma = 1;
};

}  // namespace datawall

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
  return {law.alpha == law.beta, scalar::power_of(log_balance, root), scalar::times(log_balance, root),
          quotient(law.beta, law.alpha)};
}

DATAWALL_INLINE constexpr DecayForm<double> unchecked_form(const DecayLaw& law) {
  const Support<double> support = support_of(law.chinchilla);
  return {unchecked_form(law.chinchilla), curve_of(law.data_decay), curve_of(law.param_decay), support};
}

DATAWALL_INLINE constexpr OverfitForm<double> unchecked_form(const OverfitLaw& law) {
  OverfitForm<double> form{unchecked_form(law.chinchilla),
                           false,
                           law.P,
                           scalar::log2_of(law.P),
                           exponent(law.delta),
                           exponent(law.kappa),
                           product(-law.kappa, law.gamma)};
  form.linear = law.P < DBL_MIN || (law.delta == 1 && law.kappa == 1 && law.gamma == 1);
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

template <class Law, class T>
DATAWALL_ENTRY constexpr T loss_of(const Law& law, T params, T unique, T tokens) {
  return value_at<T>(no_index, form_of(law), params, unique, tokens);
}

constexpr const Chinchilla& base_of(const Chinchilla& law) { return law; }
template <class Law>
constexpr const Chinchilla& base_of(const Law& law) {
  return law.chinchilla;
}

constexpr double tokens_per_step(double batch_size, double sequence_length) {
  require(is_count(batch_size), "batch_size must be finite and above 0, not {}", batch_size);
  require(is_count(sequence_length), "sequence_length must be finite and above 0, not {}", sequence_length);
  return batch_size * sequence_length;
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// The loss of a run under a Chinchilla, a DecayLaw or an OverfitLaw. Within 8 ULP for the first two, with
/// alpha and beta up to 1; docs/speed.md has the rest.
template <class Law, class T = double>
DATAWALL_NODISCARD DATAWALL_INLINE constexpr detail::Real<T> loss(const Law& law, const BasicRun<T>& run) {
  using R = detail::Real<T>;
  return detail::loss_of(law, detail::as_real<R>(run.params), detail::as_real<R>(run.unique_tokens),
                         detail::as_real<R>(run.tokens));
}

/// E + A/N^alpha + B/D^beta. Pass effective_tokens(...) as `tokens` for the D' form.
template <class N, class D>
DATAWALL_NODISCARD DATAWALL_INLINE constexpr detail::Real<N, D> chinchilla_loss(const Chinchilla& law,
                                                                                N params, D tokens) {
  using R = detail::Real<N, D>;
  return detail::loss_of(law, detail::as_real<R>(params), R{1}, detail::as_real<R>(tokens));
}

/// N': the parameters that count, once those beyond what the run's unique tokens support are discounted.
template <class T = double>
DATAWALL_NODISCARD constexpr detail::Real<T> effective_params(const DecayLaw& law, const BasicRun<T>& run) {
  const auto form = detail::form_of(law);
  const Run valid = detail::checked(run);
  detail::check_support(form, detail::lesser(valid.unique_tokens, valid.tokens), detail::no_index);
  const auto work = detail::scalar::worked(form, valid.params, valid.unique_tokens, valid.tokens).work;
  return detail::narrowed<detail::Real<T>>(detail::lesser(work.params, valid.params));
}

/// The loss that runs on this corpus tend to, with unlimited parameters and epochs.
template <class U>
DATAWALL_NODISCARD constexpr detail::Real<U> loss_floor(const DecayLaw& law, U unique) {
  const auto form = detail::form_of(law);
  const Chinchilla& base = law.chinchilla;
  const double corpus = detail::checked_corpus(detail::widened(unique));
  if (detail::is_unlimited(corpus) || (!form.params.decays && !form.data.decays)) {
    return detail::narrowed<detail::Real<U>>(base.E);
  }
  detail::require(detail::is_count(corpus), "unique_tokens must be at most 1e50, or unlimited, not {}",
                  corpus);
  // At the size that U supports, alpha A/N^alpha = beta B/U^beta.
  const double model =
      form.params.decays ? base.beta / base.alpha * detail::power(1 + law.param_decay, -base.alpha) : 0;
  const double data = form.data.decays ? detail::power(1 + law.data_decay, -base.beta) : 0;
  const double floor = base.E + base.B * detail::power(corpus, -base.beta) * (model + data);
  return detail::narrowed<detail::Real<U>>(detail::checked_loss(floor));
}

/// C = 6 N D
template <class N, class D>
DATAWALL_NODISCARD constexpr detail::Real<N, D> training_flops(N params, D tokens) {
  detail::check_params(detail::widened(params));
  detail::check_tokens(detail::widened(tokens));
  return detail::narrowed<detail::Real<N, D>>(6 * detail::widened(params) * detail::widened(tokens));
}

template <class T>
DATAWALL_NODISCARD constexpr detail::Real<T> training_flops(const BasicRun<T>& run) {
  return training_flops(run.params, run.tokens);
}

/// steps * batch_size * sequence_length, with the batch counted in sequences.
template <class S, class B, class L>
DATAWALL_NODISCARD constexpr detail::Real<S, B, L> tokens_for_steps(S steps, B batch_size,
                                                                    L sequence_length) {
  const double count = detail::widened(steps);
  detail::require(detail::is_zero_or_count(count), "steps must be finite and 0 or more, not {}", count);
  return detail::narrowed<detail::Real<S, B, L>>(
      count * detail::tokens_per_step(detail::widened(batch_size), detail::widened(sequence_length)));
}

/// The steps that process `tokens`. It is not rounded: round it down to stay within a corpus or a budget.
template <class D, class B, class L>
DATAWALL_NODISCARD constexpr detail::Real<D, B, L> steps_for_tokens(D tokens, B batch_size,
                                                                    L sequence_length) {
  const double count = detail::widened(tokens);
  detail::require(detail::is_zero_or_count(count), "tokens must be finite and 0 or more, not {}", count);
  return detail::narrowed<detail::Real<D, B, L>>(
      count / detail::tokens_per_step(detail::widened(batch_size), detail::widened(sequence_length)));
}

DATAWALL_END
