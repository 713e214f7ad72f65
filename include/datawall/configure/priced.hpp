// Laws in terms of a token's price, which is a sixth of its FLOPs. A run then costs 6 x price x tokens, so
// the search that plans at 6 N D also plans at a family's true cost, with the price in the place of N.
#pragma once

#include "../transformer.hpp"

DATAWALL_BEGIN_DETAIL

/// Near one size, a family's N is `scale` times the price to the power `exponent`.
template <class Law>
struct Priced {
  Law law;
  double scale, exponent;
  double weights;  ///< the parameters with every expert, as a multiple of N

  template <class X>
  constexpr X loss(X price, X unique, X tokens) const {
    const X params = scale * math::power(price, exponent);
    X active = law.loss(params, unique, tokens);
    if (Hooks<Law>::has_harm || weights == 1) return active;
    // A user's law has no known term for harm, so charge what repeats would cost a model of all the weights.
    const X all = law.loss(params * weights, unique, tokens) - law.loss(params * weights, tokens, tokens);
    return math::larger(active, law.loss(params, tokens, tokens) + all);
  }
};

/// Fits N to the price through two models, which may be the same. With a `bend` of 1 the fit is exact at
/// both; with 0, N is in proportion to the price.
template <class Laws>
constexpr auto priced_between(const Laws& laws, const Counts& lower, const Counts& upper, double bend = 0) {
  using Law = typename Laws::value_type;
  const double span = ln(upper.flops / lower.flops);
  const double exponent = span < 0.5 ? 1 : 1 + bend * (ln(upper.for_laws / lower.for_laws) / span - 1);
  const double scale =
      power(lower.for_laws * upper.for_laws / power(lower.flops * upper.flops / 36, exponent), 0.5);
  const auto idle = [](const Counts& counts) { return (counts.total - counts.active) / counts.for_laws; };
  const double weights = 1 + (idle(lower) + idle(upper)) / 2;
  auto priced = one_each<Priced<Law>>(laws);
  for (std::size_t k = 0; k < laws.size(); ++k) {
    priced[k] = {laws[k], scale, exponent, weights};
    // Experts memorise with all their weights, which in these laws is the same as a larger constant of harm.
    if constexpr (std::is_same_v<Law, BoundedLaw>) priced[k].law.harm *= weights;
    if constexpr (std::is_same_v<Law, OverfitLaw>) priced[k].law.P *= power(weights, laws[k].kappa);
  }
  return priced;
}

DATAWALL_END_DETAIL
