// The best run for a sum of two falling powers, of counts that may each saturate along the repetition curve.
//
// Such a loss never rises with N or D and is convex in their logarithms. So the best allowed run is the
// allowed one nearest to the balance point on the budget.
#pragma once

#include "../hooks/published.hpp"
#include "../math/balance.hpp"
#include "limits.hpp"

DATAWALL_BEGIN_DETAIL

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

constexpr Balance balance_of(const Hooks<Chinchilla>& hooks, const Limits& limits) {
  const Chinchilla& law = hooks.law;
  return {law.alpha, law.beta, ln(law.beta * law.B / (law.alpha * law.A)), limits.served()};
}

/// The balance point never has excess parameters within the first epoch, so U_N is taken at the whole corpus.
constexpr Balance balance_of(const Hooks<DecayLaw>& hooks, const Limits& limits) {
  const double unique = lesser(limits.unique, most_count);
  hooks.check_seen(unique, no_index);
  Balance terms = balance_of(hooks.base, limits);
  if (hooks.data.decays) terms.fresh_tokens = unique;
  if (hooks.model.decays) terms.fresh_params = lesser(hooks.support.at(unique), Balance::never);
  terms.data_decay = hooks.data.decay, terms.param_decay = hooks.model.decay;
  const double data = clamped(terms.data_decay, 1e-9, 1e9);
  const double model = clamped(terms.param_decay, 1e-9, 1e9);
  const double params = greater(terms.fresh_params, least_count);
  if (greater(terms.fresh_tokens, params) < Balance::never) terms.log_fresh_product = ln(unique * params);
  terms.log_saturated_ratio = ln(terms.fresh_tokens * data / (params * model));
  terms.tolerance *= lesser(1, lesser(data, model));
  return terms;
}

template <class Law>
inline constexpr bool has_balance = std::is_same_v<Law, Chinchilla> || std::is_same_v<Law, DecayLaw>;

/// `product` is the budget as N (D + served).
template <class Law>
constexpr Choice solved_run(const Hooks<Law>& hooks, const Limits& limits, double product) {
  return nearest_allowed(limits, product, balanced_tokens(balance_of(hooks, limits), product));
}

DATAWALL_END_DETAIL
