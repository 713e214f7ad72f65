// This project's own law, not a published one: the loss on a scarce source that is a share of a mix.
// docs/shares.md explains it.
#pragma once

#include "../formula/language.hpp"

namespace datawall {

template <class C = double>
struct BasicShareLaw {
  C E{};           ///< the floor of the loss
  C A{}, B{};      ///< the size's term and the data's at a billion of each
  C alpha{};       ///< the exponent of both
  C worth{};       ///< of a token of the other data, in fresh tokens of the source
  C data_decay{};  ///< R* of the source's D'
  C dilution{};    ///< the loss that each factor of e less share adds, down to a share of about 1%
  C M{};           ///< the loss that each factor of e more memorising adds, once there is much
  C harm{};        ///< memorising after one repeat, at share 1, N = U and a billion effective tokens
  C relief{};      ///< the exponent of the share in memorising: other data between repeats holds it off

  template <class X>
  constexpr X loss(X params, X unique, X tokens, X share) const {
    const X drawn = tokens * math::larger(share, 1e-30);
    const X effective = math::effective(unique, drawn, data_decay) + worth * (tokens - drawn);  // D'
    const X unlearnt = math::power(effective * 1e-9, -alpha);
    const X repeats = math::larger(drawn / unique - 1, 0);
    const X memorising = repeats * repeats * (params / unique) * harm * math::power(share, relief) * unlearnt;
    return E + A * math::power(params * 1e-9, -alpha) + B * unlearnt +
           dilution * math::log(1.01 / (share + 0.01)) + M * math::log(1 + memorising);
  }

  template <class F>
  constexpr void constants(F&& each) {
    each("E", E, 0.01, 20), each("A", A, 1e-3, 20), each("B", B, 1e-3, 20), each("alpha", alpha, 0.1, 1);
    each("worth", worth, 1e-4, 1), each("data_decay", data_decay, 1, 1e3),
        each("dilution", dilution, 1e-3, 2);
    each("M", M, 0.01, 20), each("harm", harm, 1e-6, 10), each("relief", relief, 0.1, 6);
  }
};
using ShareLaw = BasicShareLaw<>;

}  // namespace datawall
