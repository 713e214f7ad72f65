// Hoffmann et al. 2022, arXiv 2203.15556. Every token counts as new.
#pragma once

#include "../formula/hooks.hpp"
#include "../solve/balance.hpp"

namespace datawall {

template <class C = double>
struct BasicChinchilla {
  C E{}, A{}, B{}, alpha{}, beta{};

  /// L = E + A/N^alpha + B/D^beta
  template <class X>
  constexpr X loss(X params, X /*unique*/, X tokens) const {
    return E + A * math::power(params, -alpha) + B * math::power(tokens, -beta);
  }

  template <class F>
  constexpr void constants(F&& each) {
    each("E", E, 0, 1e45), each("A", A, 1e-45, 1e45), each("B", B, 1e-45, 1e45);
    each("alpha", alpha, 0.02, 3), each("beta", beta, 0.02, 3);
  }
};
using Chinchilla = BasicChinchilla<>;

}  // namespace datawall

DATAWALL_BEGIN

/// E + A/N^alpha + B/D^beta. Pass effective_tokens(...) as `tokens` for the D' form.
template <class N, class D>
DATAWALL_NODISCARD DATAWALL_INLINE constexpr detail::Real<N, D> chinchilla_loss(const Chinchilla& law,
                                                                                N params, D tokens) {
  using R = detail::Real<N, D>;
  return detail::loss_of(law, detail::as_real<R>(params), R{1}, detail::as_real<R>(tokens));
}

DATAWALL_END

// The rest is for speed and for exact plans.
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
};

DATAWALL_INLINE constexpr Support support_of(const Chinchilla& law) {
  const Log2<double> log_balance = scalar::log2_of(law.A / law.B * (law.alpha / law.beta));
  const Exponent<double> root = quotient(exponent(1), law.alpha);
  return {is_same(law.alpha, law.beta), scalar::power_of(log_balance, root), scalar::times(log_balance, root),
          quotient(exponent(law.beta), law.alpha)};
}

#ifdef DATAWALL_PAIRS
/// It takes its constants one by one, because a struct of them would be passed through memory.
template <class X>
DATAWALL_INLINE double sum_of_powers(X counts, X coefficients, X value, X head, X tail) {
  const X terms = scalar::power_of(scalar::log2_of(counts), scalar::log2_of<true>(counts),
                                   Exponent<X>{value, head, tail}) *
                  coefficients;
  return terms.v[0] + terms.v[1];
}
#endif

template <>
struct Hooks<Chinchilla> : ByFormula<Chinchilla> {
  static constexpr bool has_solver = true, has_balance = true, has_floor = true, has_harm = true,
                        has_sides = true;
  template <class Out>
  static constexpr std::size_t longest_singly = sizeof(Out) == 8 ? 13 : 26;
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
  template <auto sum, class X, class... More>
  DATAWALL_INLINE double paired(X counts, More... more) const {
    using scalar::fenced;  // without it, g++ stores each two constants and loads them as one, which stalls
    return law.E + scalar::fastest<sum>(counts, X(fenced(law.A), law.B),
                                        X(fenced(minus_alpha.value), minus_beta.value),
                                        X(minus_alpha.head, minus_beta.head),
                                        X(fenced(minus_alpha.tail), minus_beta.tail), more...);
  }
#endif

  template <class Result = double>
  DATAWALL_INLINE constexpr double loss(double params, double /*unique*/, double tokens) const {
#ifdef DATAWALL_PAIRS
    using X = scalar::Pair<Result>;
    if (!DATAWALL_IS_CONSTANT()) return paired<sum_of_powers<X>>(X(params, tokens));
#endif
    return law.E + model_term(params) + data_term(tokens);
  }

  constexpr const Hooks& fresh() const { return *this; }
  constexpr double floor(double /*unique*/) const { return law.E; }
  static constexpr double harm(double /*params*/, double /*unique*/, double /*tokens*/) { return 0; }
  constexpr Side row_side(double params, double /*unique*/) const { return {law.E + model_term(params), 0}; }
  constexpr Side column_side(double /*unique*/, double tokens) const { return {data_term(tokens), 0}; }

  constexpr Balance balance(const Limits& limits) const {
    return {law.alpha, law.beta, ln(law.beta * law.B / (law.alpha * law.A)), limits.served()};
  }
  constexpr Choice best_run(const Limits& limits, double product) const {
    return balanced_run(balance(limits), limits, product);
  }

  /// A bound on the compute that reaches a loss: each term must be under it alone.
  constexpr double least_flops(double target) const {
    const double room = greater(target - law.E, DBL_EPSILON * target);
    return exp_of(ln(law.A / room) / law.alpha + ln(law.B / room) / law.beta);
  }
};

DATAWALL_END_DETAIL
