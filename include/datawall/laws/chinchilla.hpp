// Hoffmann et al. 2022, arXiv 2203.15556. Every token counts as new.
#pragma once

#include "../formula/language.hpp"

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
