// The loss of a run, in nats, under three laws.
//
// Parameters, tokens, A and B must be from 1e-50 to 1e50, and exponents from 1e-6 to 100.
#pragma once

#include "law/preparation.hpp"
#include "repetition.hpp"

DATAWALL_BEGIN_DETAIL

template <class Law, class T>
DATAWALL_ENTRY constexpr T loss_of(const Law& law, T params, T unique, T tokens) {
  return value_at<T>(no_index, form_of(law), params, unique, tokens);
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
