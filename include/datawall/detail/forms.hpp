// The constants of each formula, as its kernel reads them. T is the precision of the kernel.
#pragma once

#include "number.hpp"

DATAWALL_BEGIN_DETAIL

template <class X>
struct Row {
  X first, second;
};

/// A base-2 logarithm in two parts, so that its size costs no precision. `whole` is exact.
template <class X>
struct Log2 {
  X whole, part;
};

/// value = head + tail. The head is a multiple of 2^-10, so that head times an integer is exact.
template <class T>
struct Exponent {
  T value, head, tail;
};

/// Whether two terms of each series are enough, as for doubles whose result becomes a float.
template <class X>
inline constexpr bool is_rough = false;

/// A count on the repetition curve: its fresh part, and R/R* for the rest.
template <class X>
struct Stretch {
  X fresh, scales;
};

template <class X>
struct Inputs {
  X params, unique, tokens;
};

/// What the passes of a formula hand on.
template <class X>
struct Work {
  Stretch<X> data, model;
  X params, tokens, repeats, penalty, first_terms;
  Log2<X> log_params, log_tokens, log_repeats, log_other;
  char stagger[64];  // a size that is a power of 2 would crowd an array of these into a few cache sets
};

/// Stands for the PowerTables of passes that have none.
struct NoTables {};

/// Opens one pass of a formula: a lambda of `work` and `in`. One long chain of operations is bound by
/// latency, and a short pass over many values by throughput. A scalar call runs the same passes in turn.
#define DATAWALL_PASS \
  [&]([[maybe_unused]] auto& work, [[maybe_unused]] const auto& in) DATAWALL_TARGET DATAWALL_INLINED

/// `decay` is unused, but harmless, if nothing `decays`.
template <class T>
struct Curve {
  T decay;
  bool decays;
};

template <class T>
struct EffectiveForm {
  Curve<T> curve;
};

/// Its curve's `decay` is the half-life, R* ln 2.
template <class T>
struct MarginalForm {
  Curve<T> curve;
};

template <class T>
struct ChinchillaForm {
  T E, A, B;
  Exponent<T> minus_alpha, minus_beta;
};

/// U_N = scale * U_D^power. `scale` serves where that is `proportional`, and `log_scale` elsewhere.
template <class T>
struct Support {
  bool proportional;
  T scale;
  Log2<T> log_scale;
  Exponent<T> power;
};

template <class T>
struct DecayForm {
  ChinchillaForm<T> base;
  Curve<T> data, params;
  Support<T> support;
};

/// It is `linear` when delta = kappa = gamma = 1, or when P = 0.
template <class T>
struct OverfitForm {
  ChinchillaForm<T> base;
  bool linear;
  T P;
  Log2<T> log_P;
  Exponent<T> delta, kappa, minus_kappa_gamma;
};

/// The decay law on one corpus, for the planner. A count that never decays has a fresh part beyond any plan.
struct Balance {
  double alpha, beta;
  double log_ratio;  ///< ln(beta B / alpha A)
  Curve<double> data, params;
  double fresh_tokens, fresh_params;
  double served;  ///< inference tokens, as training tokens of the same cost
  double log_fresh_product, log_saturated_ratio, tolerance;
};

/// A law reads the parameters. The other formulas ignore them.
template <class Form>
inline constexpr bool is_law = true;
template <class T>
inline constexpr bool is_law<EffectiveForm<T>> = false;
template <class T>
inline constexpr bool is_law<MarginalForm<T>> = false;

DATAWALL_END_DETAIL
