// Muennighoff et al. 2023, arXiv 2305.16264. Repeated tokens and excess parameters decay in worth, and never
// harm.
#pragma once

#include "chinchilla.hpp"

namespace datawall {

template <class C = double>
struct BasicDecayLaw {
  BasicChinchilla<C> chinchilla{};
  C data_decay{};   ///< R_D*
  C param_decay{};  ///< R_N*

  /// L = E + A/N'^alpha + B/D'^beta
  template <class X>
  constexpr X loss(X params, X unique, X tokens) const {
    const auto& [E, A, B, alpha, beta] = chinchilla;
    const X supported = math::root(alpha * A / (beta * B) * math::power(unique, beta), alpha);  // U_N
    const X effective_tokens = math::effective(unique, tokens, data_decay);                     // D'
    const X effective_params = math::effective(supported, params, param_decay);                 // N'
    return chinchilla.loss(effective_params, unique, effective_tokens);
  }

  template <class F>
  constexpr void constants(F&& each) {
    chinchilla.constants(each);
    each("data_decay", data_decay, 1e-9, unlimited), each("param_decay", param_decay, 1e-9, unlimited);
  }
};
using DecayLaw = BasicDecayLaw<>;

}  // namespace datawall

// The rest is for speed and for exact plans.
DATAWALL_BEGIN_DETAIL

#ifdef DATAWALL_PAIRS
template <class X>
DATAWALL_INLINE double sum_of_decayed_powers(X counts, X coefficients, X value, X head, X tail, X available,
                                             X decays) {
  return sum_of_powers(scalar::effective(decays, available, counts), coefficients, value, head, tail);
}
#endif

template <>
struct Hooks<DecayLaw> : ByFormula<DecayLaw> {
  static constexpr bool has_solver = true, has_balance = true, has_floor = true, has_harm = true,
                        has_sides = true;
  template <class Out>
  static constexpr std::size_t longest_singly = sizeof(Out) == 8 ? 7 : 14;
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

  /// Whether U_N is far enough from underflow to be right.
  DATAWALL_INLINE constexpr bool admits(double seen) const {
    if (!model.decays) return true;
    if (support.proportional)
      return support.scale > 1e-230 || (support.scale > 1e-300 && support.scale * seen > 1e-280);
    const double log_scale = support.log_scale.whole + support.log_scale.part;
    return log_scale - 167 * support.power.value > -930 ||
           log_scale + support.power.value * scalar::exponent_of(seen) > -930;
  }

  DATAWALL_INLINE constexpr void check_seen(double seen, std::size_t index) const {
    require_at(index, admits(seen),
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
    using X = scalar::Pair<Result>;
    if (!DATAWALL_IS_CONSTANT()) {  // a count that does not decay is all available
      return base.paired<sum_of_decayed_powers<X>>(
          X(params, tokens), X(model.decays ? support.at(seen) : params, data.decays ? seen : tokens),
          X(scalar::fenced(model.decay), data.decay));
    }
#endif
    return base.loss(useful_params(params, seen), seen, useful_tokens(seen, tokens));
  }

  constexpr const Hooks<Chinchilla>& fresh() const { return base; }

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

  /// The balance point never has excess parameters within the first epoch, so U_N is taken at the whole
  /// corpus.
  constexpr Balance balance(const Limits& limits) const {
    const double unique = lesser(limits.unique, most_count);
    check_seen(unique, no_index);
    return base.balance(limits).saturating(
        data.decays ? unique : Balance::never, data.decay,
        model.decays ? lesser(support.at(unique), Balance::never) : Balance::never, model.decay);
  }
  constexpr Choice best_run(const Limits& limits, double product) const {
    return balanced_run(balance(limits), limits, product);
  }
};

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// N': the parameters that count, once those beyond what the run's unique tokens support are discounted.
template <class T = double>
DATAWALL_NODISCARD constexpr detail::Real<T> effective_params(const DecayLaw& law, const BasicRun<T>& run) {
  const auto hooks = detail::checked_law(law);
  const Run valid = detail::checked(run);
  const double seen = detail::lesser(valid.unique_tokens, valid.tokens);
  hooks.check_seen(seen, detail::no_index);
  return detail::narrowed<detail::Real<T>>(
      detail::lesser(hooks.useful_params(valid.params, seen), valid.params));
}

DATAWALL_END
