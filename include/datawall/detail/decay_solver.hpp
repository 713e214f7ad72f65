// The best run under the decay law, of which Chinchilla is a case.
//
// The loss never rises with N or D and is convex in their logarithms. So the best allowed run is the allowed
// one nearest to the balance point on the budget. That point never has excess parameters within the first
// epoch, so U_N can be taken at the whole corpus.
#pragma once

#include "limits.hpp"

DATAWALL_BEGIN_DETAIL

namespace scalar {
#define DATAWALL_KERNEL DATAWALL_INLINE constexpr
#include "balance.inc"
#undef DATAWALL_KERNEL
}  // namespace scalar

constexpr Balance balance_of(const DecayForm<double>& form, const Limits& limits) {
  constexpr double beyond = 1e100;
  const double alpha = -form.base.minus_alpha.value;
  const double beta = -form.base.minus_beta.value;
  const double unique = lesser(limits.unique, most_count);
  check_support(form, unique, no_index);
  const double tokens = form.data.decays ? unique : beyond;
  const double params =
      form.params.decays ? lesser(scalar::supported_params(form.support, unique), beyond) : beyond;
  const double data_decay = clamped(form.data.decay, 1e-9, 1e9);
  const double param_decay = clamped(form.params.decay, 1e-9, 1e9);
  const double start = greater(params, least_count);
  return {alpha,
          beta,
          ln(beta * form.base.B / (alpha * form.base.A)),
          form.data,
          form.params,
          tokens,
          params,
          limits.served(),
          form.data.decays && form.params.decays ? ln(tokens * start) : 1000,
          ln(tokens * data_decay / (start * param_decay)),
          1e-4 * lesser(1, lesser(data_decay, param_decay))};
}

constexpr DecayForm<double> without_decay(const ChinchillaForm<double>& base) {
  return {base, curve_of(unlimited), curve_of(unlimited), {}};
}

constexpr Balance balance_of(const ChinchillaForm<double>& form, const Limits& limits) {
  return balance_of(without_decay(form), limits);
}

/// The tokens at the balance point. A step that leaves the bracket, or is slow to close it, becomes a
/// bisection.
constexpr double balanced_tokens(const Balance& balance, double product) {
  double low = least_count;
  double high = most_count;
  double tokens = scalar::first_guess(balance, product);
  for (int step = 0; step < 200 && high > low * (1 + 1e-14); ++step) {
    const scalar::Move<double> move = scalar::move_toward_balance(balance, product, tokens);
    if (move.unsettled == 0) return clamped(move.tokens, low, high);
    (move.excess > 0 ? low : high) = tokens;
    const bool trusted = low < move.tokens && move.tokens < high && (step < 8 || step % 2 == 1);
    tokens = trusted ? move.tokens : power(low * high, 0.5);
  }
  return tokens;
}

/// `product` is the budget as N (D + served).
template <class Form>
constexpr Choice best_choice(const Form& form, const Limits& limits, double product) {
  return nearest_allowed(limits, product, balanced_tokens(balance_of(form, limits), product));
}

DATAWALL_END_DETAIL
