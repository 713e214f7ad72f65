// The loss of a run, in nats, under a built-in law or your own. Each built-in law is a file in laws/.
//
// Parameters, tokens, A and B must be from 1e-50 to 1e50, and exponents from 1e-6 to 100.
#pragma once

#include "cling/last_law.hpp"
#include "core/evidence.hpp"
#include "repetition.hpp"
#include "solve/plans.hpp"  // for loss_floor

DATAWALL_BEGIN

/// L = E + A/N^alpha + B/D^beta, as in laws/chinchilla.hpp. Pass effective_tokens(...) as `tokens` to count
/// repeats at their worth.
template <class N, class D>
DATAWALL_NODISCARD DATAWALL_INLINE constexpr detail::Real<N, D> chinchilla_loss(const Chinchilla& law,
                                                                                N params, D tokens) {
  using R = detail::Real<N, D>;
  return detail::loss_of(law, detail::as_real<R>(params), R{1}, detail::as_real<R>(tokens));
}

/// N': the parameters that count. Those beyond U_N, the size that the run's unique tokens support, lose their
/// worth along the curve of D'. laws/decay.hpp has the formula.
template <class T = double>
DATAWALL_NODISCARD constexpr detail::Real<T> effective_params(const DecayLaw& law, const BasicRun<T>& run) {
  const auto hooks = detail::checked_law(law);
  const Run valid = detail::checked(run);
  const double seen = detail::lesser(valid.unique_tokens, valid.tokens);
  hooks.check_seen(seen, detail::no_index);
  return detail::narrowed<detail::Real<T>>(
      detail::lesser(hooks.useful_params(valid.params, seen), valid.params));
}

/// The loss of a run under any law, or the highest under several. docs/speed.md has the error bounds.
template <class Laws, class T = double>
DATAWALL_NODISCARD DATAWALL_INLINE constexpr detail::Real<T> loss(const Laws& laws, const BasicRun<T>& run) {
  using R = detail::Real<T>;
  if constexpr (detail::is_range<Laws> || detail::is_calibration<Laws>) {
    return static_cast<R>(detail::highest(laws, [&](const auto& law) { return loss(law, run); }));
  } else {
    return detail::loss_of(laws, detail::as_real<R>(run.params), detail::as_real<R>(run.unique_tokens),
                           detail::as_real<R>(run.tokens));
  }
}

/// The lowest loss that runs on this corpus reach or tend to, with unlimited parameters and epochs.
template <class Law, class U>
DATAWALL_NODISCARD constexpr detail::Real<U> loss_floor(const Law& law, U unique) {
  const auto hooks = detail::checked_law(law);
  const double corpus = detail::checked_corpus(detail::widened(unique));
  if constexpr (decltype(hooks)::has_floor) {
    return detail::narrowed<detail::Real<U>>(hooks.floor(corpus));
  } else {
    const detail::Limits none{corpus, detail::most_count, detail::least_count, detail::most_count, 0, 0};
    return detail::narrowed<detail::Real<U>>(
        detail::checked_loss(detail::best_plan(hooks, none, detail::any_budget).loss));
  }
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
