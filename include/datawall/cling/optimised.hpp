// Optimised copies of the scalar formulas, which later cells call.
#pragma once

#include "../law.hpp"
#include "../simd/dispatch.hpp"
#ifdef __CLING__
DATAWALL_BEGIN_DETAIL

template <class T, class... Laws>
T mention_each(T x, Laws... laws) {
  return on_curve<EffectiveTokens>(x, x, 1) + on_curve<MarginalValue>(x, x, 1) +
         (loss_of(laws, x, x, x) + ...);
}
// clang-format off
DATAWALL_OPTIMISED(formulas,
  template double mention_each(double, Chinchilla, DecayLaw, OverfitLaw, BoundedLaw);
  template float mention_each(float, Chinchilla, DecayLaw, OverfitLaw, BoundedLaw);
  template void estimate_band(const BoundedLaw&, const Band&, Band::Values&);
  template double expand_loss<false>(const BoundedLaw*, const Length*, const Estimate*, Taylor*);
  template double expand_loss<true>(const BoundedLaw*, const Length*, const Estimate*, Taylor*);)
// clang-format on

DATAWALL_END_DETAIL
#endif
