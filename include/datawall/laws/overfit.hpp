// Lovelace et al. 2026, arXiv 2605.01640. Chinchilla's law, plus a penalty that grows with the repeats.
#pragma once

#include "chinchilla.hpp"

namespace datawall {

template <class C = double>
struct BasicOverfitLaw {
  BasicChinchilla<C> chinchilla{};
  C P{};
  C delta = 1, kappa = 1, gamma = 1;

  /// L = E + A/N^alpha + B/D^beta + P R^delta (N/U^gamma)^kappa
  template <class X>
  constexpr X loss(X params, X unique, X tokens) const {
    const X repeats = (tokens - unique) / unique;
    const X penalty =
        P * math::power(repeats, delta) * math::power(params / math::power(unique, gamma), kappa);
    return chinchilla.loss(params, unique, tokens) + penalty;
  }

  template <class F>
  constexpr void constants(F&& each) {
    chinchilla.constants(each);
    each("P", P, 0, 1e45), each("delta", delta, 0.01, 5), each("kappa", kappa, 0.01, 5),
        each("gamma", gamma, 0, 3);
  }
};
using OverfitLaw = BasicOverfitLaw<>;

}  // namespace datawall
