// This project's own law, not a published one. Repetition harms, but the loss stays between E and E + M.
// docs/laws.md says how the form was chosen.
#pragma once

#include "../formula/language.hpp"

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
