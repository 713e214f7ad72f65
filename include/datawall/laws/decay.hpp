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
