// This project's own law, not a published one. Repetition harms, but the loss stays between E and E + M.
// docs/laws.md says how the form was chosen.
#pragma once

#include "../formula/hooks.hpp"

namespace datawall {

template <class C = double>
struct BasicBoundedLaw {
  C E{};           ///< the floor of the loss
  C M{};           ///< from the floor to the ceiling
  C A{}, B{};      ///< the size's term and the data's at a billion of each, as shares of M
  C alpha{};       ///< the exponent of both
  C oversize{};    ///< the cost of too few tokens a parameter
  C slow_start{};  ///< the billions of tokens that training takes to get going
  C data_decay{};  ///< R* of D', and the repeats at which harm is half on when D' is a billion
  C harm{};        ///< memorising is complete from N/U^gamma = 1/harm, in billions; 0 for none
  C gamma{}, kappa{};

  /// L = E + M (1 - (1 - m) exp(-x)), where x is what is still unlearnt and m the share lost to memorising.
  template <class X>
  constexpr X loss(X params, X unique, X tokens) const {
    const X effective = math::effective(unique, tokens, data_decay);  // D'
    const X of_data = B * math::power(effective * 1e-9, -alpha);
    const X of_size = A * math::power(params * 1e-9, -alpha);
    const X unlearnt = (of_data + of_size) * (1 + oversize * params / (params + effective)) +
                       math::exp(tokens * (-1e-9 / slow_start)) / 3;
    const X exposure = (tokens - unique) / (unique * of_data * (data_decay / B));  // R D'^alpha / R*
    const X capacity = math::smaller(harm * 1e-9 * params * math::power(unique * 1e-9, -gamma), 1);
    const X memorised = exposure * exposure / (1 + exposure * exposure) * math::power(capacity, kappa);
    return E + M - M * (1 - memorised) * math::exp(-unlearnt);
  }

  template <class F>
  constexpr void constants(F&& each) {
    each("E", E, 0.1, 10), each("M", M, 1, 20), each("A", A, 1e-3, 1), each("B", B, 1e-3, 3),
        each("alpha", alpha, 0.1, 1);
    each("oversize", oversize, 0.01, 10), each("slow_start", slow_start, 1e-3, 10),
        each("data_decay", data_decay, 1, 1e4);
    each("harm", harm, 1e-3, 10), each("gamma", gamma, 0.5, 1.5), each("kappa", kappa, 0.5, 3);
  }
};
using BoundedLaw = BasicBoundedLaw<>;

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

template <>
struct Hooks<BoundedLaw> : ByFormula<BoundedLaw> {
  static constexpr bool has_harm = true;
  static constexpr int starts = 64;
  static constexpr const char* name = "datawall::BoundedLaw";
  /// For a calibration: how far the logarithm of each constant may be from its anchor.
  static constexpr double widths[] = {0.1, 0.2, 0.4, 0.4, 0.15, 1, 0.7, 0.7, 1, 0.1, 0.25};

  DATAWALL_INLINE constexpr explicit Hooks(const BoundedLaw& given) : ByFormula{given} {}

  static DATAWALL_INLINE constexpr void check(const BoundedLaw& given, Rules& rules) {
    const auto coefficient = [&](const char* subject, double value) DATAWALL_INLINED {
      rules.require(is_zero_or_count(value), " must be finite and 0 or more (at most 1e50), not {}", value,
                    subject);
    };
    coefficient("E", given.E), coefficient("A", given.A);
    coefficient("oversize", given.oversize), coefficient("harm", given.harm);
    rules.require(is_count(given.B), "B must be finite and above 0, not {}", given.B);
    rules.require(is_count(given.M), "M must be finite and above 0, not {}", given.M);
    rules.require(is_count(given.slow_start), "slow_start must be finite and above 0, not {}",
                  given.slow_start);
    rules.require(is_count(given.data_decay), "data_decay must be finite and above 0, not {}",
                  given.data_decay);
    rules.require(is_within(given.alpha, 1e-6, 2), "alpha must be above 0 and at most 2, not {}",
                  given.alpha);
    rules.require(is_within(given.gamma, 0, 2), "gamma must be from 0 to 2, not {}", given.gamma);
    rules.require(is_within(given.kappa, 1e-6, 100), "kappa must be finite and above 0 (1e-6 to 100), not {}",
                  given.kappa);
  }

  /// One more anchor for a calibration. The form's harm levels off, so every other plausible law may favour a
  /// small model for a thousand epochs. In this one harm comes later and grows further.
  static constexpr BoundedLaw wary(BoundedLaw anchor) {
    anchor.data_decay *= 20, anchor.harm *= 20;
    return anchor;
  }

  constexpr double harm(double params, double unique, double tokens) const {
    Hooks harmless = *this;
    harmless.law.harm = 0;
    return greater(loss(params, unique, tokens) - harmless.loss(params, unique, tokens), 0);
  }
};

DATAWALL_END_DETAIL
