// The published laws' checks, and faster or closed forms of what their formulas give.
#pragma once

#include "../formula/hooks.hpp"
#include "../laws/decay.hpp"
#include "../laws/overfit.hpp"

DATAWALL_BEGIN_DETAIL

DATAWALL_INLINE constexpr bool is_exponent(double x) { return is_within(x, 1e-6, 100); }

/// The model size that U tokens support: U_N = G (G U)^(beta/alpha) = (alpha A / beta B)^(1/alpha)
/// U^(beta/alpha).
struct Support {
  bool proportional;
  double scale;
  Log2<double> log_scale;
  Exponent<double> power;

  DATAWALL_INLINE constexpr double at(double seen) const {
    return proportional
               ? seen * scale
               : scalar::exp2_of(scalar::plus(scalar::times(scalar::log2_of(seen), power), log_scale));
  }
  DATAWALL_INLINE constexpr bool is_normal_at(double seen) const {
    if (proportional) return scale > 1e-230 || (scale > 1e-300 && scale * seen > 1e-280);
    const double log = log_scale.whole + log_scale.part;
    return log - 167 * power.value > -930 || log + power.value * scalar::exponent_of(seen) > -930;
  }
};

DATAWALL_INLINE constexpr Support support_of(const Chinchilla& law) {
  const Log2<double> log_balance = scalar::log2_of(law.A / law.B * (law.alpha / law.beta));
  const Exponent<double> root = quotient(exponent(1), law.alpha);
  return {is_same(law.alpha, law.beta), scalar::exp2_clamped(scalar::stepped(log_balance, log_balance, root)),
          scalar::times(log_balance, root), quotient(exponent(law.beta), law.alpha)};
}

#ifdef DATAWALL_PAIRS
/// Given `curve`, the decays and the available counts, it takes the counts along the repetition curve first.
/// Its constants come one by one, because a struct of them would be passed through memory.
template <bool rough, class... Pairs>
DATAWALL_INLINE double sum_of_powers(Pair counts, Pair coefficients, Pair value, Pair head, Pair tail,
                                     Pairs... curve) {
  if constexpr (sizeof...(curve) > 0) counts = scalar::effective<rough>(curve..., counts);
  const Pair terms =
      scalar::exp2_clamped<rough>(scalar::stepped_power<rough>(counts, {value, head, tail})) * coefficients;
  return terms[0] + terms[1];
}
#endif

template <>
struct Hooks<Chinchilla> : ByFormula<Chinchilla> {
  static constexpr bool has_floor = true, has_harm = true;
  static constexpr std::size_t longest_singly[] = {13, 26};
  static constexpr int starts = 12;
  static constexpr const char* name = "datawall::Chinchilla";
  Exponent<double> minus_alpha, minus_beta;

  DATAWALL_INLINE constexpr explicit Hooks(const Chinchilla& given)
      : ByFormula{given}, minus_alpha(exponent(-given.alpha)), minus_beta(exponent(-given.beta)) {}

  static DATAWALL_INLINE constexpr void check(const Chinchilla& given, Rules& rules) {
    rules.require(is_zero_or_count(given.E), "E must be finite and 0 or more (at most 1e50), not {}",
                  given.E);
    rules.require(is_count(given.A), "A must be finite and above 0 (1e-50 to 1e50), not {}", given.A);
    rules.require(is_count(given.B), "B must be finite and above 0 (1e-50 to 1e50), not {}", given.B);
    rules.require(is_exponent(given.alpha), "alpha must be finite and above 0 (1e-6 to 100), not {}",
                  given.alpha);
    rules.require(is_exponent(given.beta), "beta must be finite and above 0 (1e-6 to 100), not {}",
                  given.beta);
  }

  DATAWALL_INLINE constexpr double model_term(double params) const {
    return law.A * power(params, minus_alpha);
  }
  DATAWALL_INLINE constexpr double data_term(double tokens) const {
    return law.B * power(tokens, minus_beta);
  }

#ifdef DATAWALL_PAIRS
  /// The two terms go through the same kernels as one Pair.
  /// Without the fences, g++ stores each two constants and loads them as one, which stalls.
  template <class Result, class... Pairs>
  DATAWALL_INLINE double paired(Pair counts, Pairs... curve) const {
    return law.E + scalar::fastest<sum_of_powers<sizeof(Result) == 4, Pairs...>>(
                       counts, Pair{fenced(law.A), law.B}, Pair{fenced(minus_alpha.value), minus_beta.value},
                       Pair{minus_alpha.head, minus_beta.head},
                       Pair{fenced(minus_alpha.tail), minus_beta.tail}, curve...);
  }
#endif

  template <class Result = double>
  DATAWALL_INLINE constexpr double loss(double params, double /*unique*/, double tokens) const {
#ifdef DATAWALL_PAIRS
    if (!DATAWALL_IS_CONSTANT()) return paired<Result>(Pair{params, tokens});
#endif
    return law.E + model_term(params) + data_term(tokens);
  }

  constexpr double floor(double /*unique*/) const { return law.E; }
  static constexpr double harm(double /*params*/, double /*unique*/, double /*tokens*/) { return 0; }
  constexpr Side row_side(double params, double /*unique*/) const { return {law.E + model_term(params), 0}; }
  constexpr Side column_side(double /*unique*/, double tokens) const { return {data_term(tokens), 0}; }
};

template <>
struct Hooks<DecayLaw> : ByFormula<DecayLaw> {
  static constexpr bool has_floor = true, has_harm = true;
  static constexpr std::size_t longest_singly[] = {7, 14};
  static constexpr const char* name = "datawall::DecayLaw";
  static constexpr std::size_t nested = size_of<Chinchilla>;
  Hooks<Chinchilla> base;
  Curve data, model;
  Support support;

  DATAWALL_INLINE constexpr explicit Hooks(const DecayLaw& given)
      : ByFormula{given},
        base(given.chinchilla),
        data(curve_of(given.data_decay)),
        model(curve_of(given.param_decay)),
        support(support_of(given.chinchilla)) {}

  static DATAWALL_INLINE constexpr void check(const DecayLaw& given, Rules& rules) {
    Hooks<Chinchilla>::check(given.chinchilla, rules);
    rules.require(is_positive(given.data_decay), "data_decay must be above 0, or no_decay, not {}",
                  given.data_decay);
    rules.require(is_positive(given.param_decay), "param_decay must be above 0, or no_decay, not {}",
                  given.param_decay);
  }

  /// U_N must be far enough from underflow to be right.
  DATAWALL_INLINE constexpr void check_seen(double seen, std::size_t index) const {
    require_at(index, !model.decays || support.is_normal_at(seen),
               "alpha, beta, A and B leave {} unique tokens supporting under 1e-280 parameters", seen);
  }

  DATAWALL_INLINE constexpr double useful_params(double params, double seen) const {
    return model.decays ? scalar::effective(model.decay, support.at(seen), params) : params;
  }
  DATAWALL_INLINE constexpr double useful_tokens(double unique, double tokens) const {
    return data.decays ? scalar::effective(data.decay, unique, tokens) : tokens;
  }

  template <class Result = double>
  DATAWALL_INLINE constexpr double loss(double params, double unique, double tokens) const {
    const double seen = lesser(unique, tokens);
#ifdef DATAWALL_PAIRS
    if (!DATAWALL_IS_CONSTANT()) {  // a count that does not decay is all available
      return base.paired<Result>(Pair{params, tokens}, Pair{fenced(model.decay), data.decay},
                                 Pair{model.decays ? support.at(seen) : params, data.decays ? seen : tokens});
    }
#endif
    return base.loss(useful_params(params, seen), seen, useful_tokens(seen, tokens));
  }

  /// At the size that U supports, alpha A/N^alpha = beta B/U^beta.
  constexpr double floor(double unique) const {
    const auto& [E, A, B, alpha, beta] = law.chinchilla;
    if (is_unlimited(unique) || (!model.decays && !data.decays)) return E;
    require(is_count(unique), "unique_tokens must be at most 1e50, or unlimited, not {}", unique);
    const double of_model = model.decays ? beta / alpha * power(1 + model.decay, -alpha) : 0;
    const double of_data = data.decays ? power(1 + data.decay, -beta) : 0;
    return checked_loss(E + B * power(unique, -beta) * (of_model + of_data));
  }

  static constexpr double harm(double /*params*/, double /*unique*/, double /*tokens*/) { return 0; }

  constexpr Side row_side(double params, double unique) const {
    return base.row_side(useful_params(params, lesser(unique, most_count)), unique);
  }
  /// In the first epoch N' depends on the tokens too, so the column has no side.
  constexpr Side column_side(double unique, double tokens) const {
    if (model.decays && tokens < unique) return {};
    check_seen(lesser(unique, tokens), no_index);
    return base.column_side(unique, useful_tokens(unique, tokens));
  }
};

template <>
struct Hooks<OverfitLaw> : ByFormula<OverfitLaw> {
  static constexpr bool has_harm = true;
  static constexpr std::size_t longest_singly[] = {13, 26};
  static constexpr const char* name = "datawall::OverfitLaw";
  static constexpr std::size_t nested = size_of<Chinchilla>;
  Hooks<Chinchilla> base;
  bool linear;
  Log2<double> log_P;
  Exponent<double> delta, kappa, minus_kappa_gamma;

  DATAWALL_INLINE constexpr explicit Hooks(const OverfitLaw& given)
      : ByFormula{given},
        base(given.chinchilla),
        linear(given.P < DBL_MIN ||
               (is_same(given.delta, 1) && is_same(given.kappa, 1) && is_same(given.gamma, 1))),
        log_P(scalar::log2_of(given.P)),
        delta(exponent(given.delta)),
        kappa(exponent(given.kappa)),
        minus_kappa_gamma(product(exponent(-given.kappa), given.gamma)) {}

  static DATAWALL_INLINE constexpr void check(const OverfitLaw& given, Rules& rules) {
    Hooks<Chinchilla>::check(given.chinchilla, rules);
    rules.require(is_zero_or_count(given.P), "P must be finite and 0 or more (at most 1e50), not {}",
                  given.P);
    rules.require(is_exponent(given.delta), "delta must be finite and above 0 (1e-6 to 100), not {}",
                  given.delta);
    rules.require(is_exponent(given.kappa), "kappa must be finite and above 0 (1e-6 to 100), not {}",
                  given.kappa);
    rules.require(is_within(given.gamma, 0, 100) || is_zero(given.gamma),
                  "gamma must be finite and 0 or more (at most 100), not {}", given.gamma);
  }

  DATAWALL_INLINE constexpr double harm(double params, double unique, double tokens) const {
    using namespace scalar;
    const double seen = lesser(unique, tokens);
    const double repeats = fenced(tokens - seen) / seen;
    if (linear) return repeats * law.P * (params / seen);
    const auto size = plus(times(log2_of(params), kappa), times(log2_of(seen), minus_kappa_gamma));
    return if_less(0, repeats,
                   exp2_of(plus(plus(times(log2_of(greater(repeats, DBL_MIN)), delta), size), log_P)), 0);
  }

  template <class Result = double>
  DATAWALL_INLINE constexpr double loss(double params, double unique, double tokens) const {
    const double penalty = harm(params, unique, tokens);
    return base.loss<Result>(params, unique, tokens) + penalty;
  }

  /// The factor is the penalty at two epochs, where R is 1.
  constexpr Side row_side(double params, double unique) const {
    return {base.row_side(params, unique).term, unique > most_count ? 0 : harm(params, unique, 2 * unique)};
  }
  constexpr Side column_side(double unique, double tokens) const {
    const double repeats = tokens > unique ? (tokens - unique) / unique : 0;
    return {base.data_term(tokens), linear || repeats <= 0 ? repeats : power(repeats, delta)};
  }
};

DATAWALL_END_DETAIL
