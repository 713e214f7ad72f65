// Optimised copies of the scalar formulas, which later cells call. The pragma in simd/dispatch.hpp covers
// them.
#pragma once

#include "../law.hpp"
#include "../simd/dispatch.hpp"
#include "../solve/regret.hpp"
#ifdef __CLING__
DATAWALL_BEGIN_DETAIL

template <class T, class... Laws>
T mention_each(T x, const Laws&... laws) {
  return on_curve<false>(x, x, 1) + on_curve<true>(x, x, 1) + (loss_of(laws, x, x, x) + ...);
}
template double mention_each(double, const Chinchilla&, const DecayLaw&, const OverfitLaw&,
                             const BoundedLaw&);
template float mention_each(float, const Chinchilla&, const DecayLaw&, const OverfitLaw&, const BoundedLaw&);
template void estimate_band(const BoundedLaw&, const Band&, Band::Values&);
template double expand_loss(const BoundedLaw*, const Length*, double, Taylor*);

#if __clang_major__ == \
    9  // It compiles a cell only when something in it runs. Later cells would make their own copies.
const InstructionSet compiled_at_once = active_set();
#endif

DATAWALL_END_DETAIL
#endif
