// Laws in terms of a token's price, which is a sixth of its FLOPs. A run then costs 6 x price x tokens, so
// the plain search plans at a family's true cost.
#pragma once

#include "../transformer.hpp"

DATAWALL_BEGIN_DETAIL

/// The parameters with every expert, as a multiple of N.
constexpr double weights_of(const Counts& counts) {
  return 1 + (counts.total - counts.active) / counts.for_laws;
}

/// Near one size, a family's N is `scale` times the price to the power `exponent`.
template <class Law>
struct Priced {
  Law law;
  double scale, exponent, weights;

  template <class X>
  constexpr X loss(X price, X unique, X tokens) const {
    const X params = scale * math::power(price, exponent);
    const X active = law.loss(params, unique, tokens);
    if (Hooks<Law>::has_harm || weights == 1) return active;
    // This law has no term for harm, so add what repeats cost all the weights beyond the active ones.
    const X all = law.loss(params * weights, unique, tokens) - law.loss(params * weights, tokens, tokens);
    return math::larger(active, law.loss(params, tokens, tokens) + all);
  }
};

/// A `slope` of 1 is exact for both models, which may be one; 0 keeps N in proportion to the price.
template <class Laws>
constexpr auto priced_between(const Laws& laws, const Counts& small, const Counts& large, double slope = 0) {
  using Law = typename Laws::value_type;
  const double span = ln(large.flops / small.flops);
  const double exponent = span < 0.5 ? 1 : 1 + slope * (ln(large.for_laws / small.for_laws) / span - 1);
  const double scale =
      power(small.for_laws * large.for_laws / power(small.flops * large.flops / 36, exponent), 0.5);
  const double weights = (weights_of(small) + weights_of(large)) / 2;  // experts memorise with all of them
  auto priced = one_each<Priced<Law>>(laws);
  for (std::size_t k = 0; k < laws.size(); ++k) {
    priced[k] = {laws[k], scale, exponent, weights};
    if constexpr (std::is_same_v<Law, BoundedLaw>) priced[k].law.harm *= weights;
    if constexpr (std::is_same_v<Law, OverfitLaw>) priced[k].law.P *= power(weights, laws[k].kappa);
  }
  return priced;
}

DATAWALL_END_DETAIL
