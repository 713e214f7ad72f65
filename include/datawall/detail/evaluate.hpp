// One value of a formula. At run time on x86, a law's two terms go through the same kernels as one Pair.
#pragma once

#include "pair.hpp"
#include "scalar.hpp"

DATAWALL_BEGIN_DETAIL
namespace scalar {

#ifdef DATAWALL_PAIRS
// These take their constants one by one, because a whole form would be passed through memory.

template <class X>
DATAWALL_INLINE double sum_of_terms(X counts, X coefficients, X value, X head, X tail) {
  const X terms =
      power_of(log2_of(counts), log2_of<true>(counts), Exponent<X>{value, head, tail}) * coefficients;
  return terms.v[0] + terms.v[1];
}

template <class X>
DATAWALL_INLINE double sum_of_decayed_terms(X counts, X coefficients, X value, X head, X tail, X available,
                                            X decays) {
  const Curve<X> curves{decays, true};
  return sum_of_terms(effective(curves, stretch(curves, available, counts)), coefficients, value, head, tail);
}

template <auto sum, class X, class... More>
DATAWALL_INLINE double loss_by(const ChinchillaForm<double>& form, X counts, More... more) {
  const Exponent<double>& a = form.minus_alpha;
  const Exponent<double>& b = form.minus_beta;
  // Without `rounded`, g++ stores each two constants and loads them as one, which stalls.
  return form.E + fastest<sum>(counts, X(rounded(form.A), form.B), X(rounded(a.value), b.value),
                               X(a.head, b.head), X(rounded(a.tail), b.tail), more...);
}

template <class X>
DATAWALL_INLINE double paired(const ChinchillaForm<double>& form, double params, double /*unique*/,
                              double tokens) {
  return loss_by<sum_of_terms<X>>(form, X(params, tokens));
}

/// A count that does not decay is all available.
template <class X>
DATAWALL_INLINE double paired(const DecayForm<double>& form, double params, double unique, double tokens) {
  const double seen = lesser(unique, tokens);
  const X available(form.params.decays ? supported_params(form.support, seen) : params,
                    form.data.decays ? seen : tokens);
  return loss_by<sum_of_decayed_terms<X>>(form.base, X(params, tokens), available,
                                          X(rounded(form.params.decay), form.data.decay));
}

/// The compiler drops the rest of the work.
template <class X>
DATAWALL_INLINE double paired(const OverfitForm<double>& form, double params, double unique, double tokens) {
  const double penalty = worked(form, params, unique, tokens).work.penalty;
  return paired<X>(form.base, params, unique, tokens) + penalty;
}
#endif

/// `Result` is the type that the value will be rounded to.
template <class Result = double, class Form>
DATAWALL_INLINE constexpr double evaluate(const Form& form, double params, double unique, double tokens) {
#ifdef DATAWALL_PAIRS
  if constexpr (is_law<Form>) {
    if (!__builtin_is_constant_evaluated()) return paired<Pair<Result>>(form, params, unique, tokens);
  }
#endif
  return worked(form, params, unique, tokens).value;
}

template <class Result = double, class Form>
DATAWALL_INLINE constexpr double evaluate(const Form& form, double unique, double total) {
  return evaluate<Result>(form, 0, unique, total);
}

}  // namespace scalar
DATAWALL_END_DETAIL
