// Optimised copies of the scalar formulas for cling, which later cells call. datawall.hpp includes it.
// They come under the pragma in simd/dispatch.hpp: cling complains of a second one in the same cell.
#pragma once

#include "law.hpp"
#include "simd/dispatch.hpp"
#include "solve/regret.hpp"

#ifdef __CLING__
DATAWALL_BEGIN_DETAIL

template double on_curve<false>(double, double, double);
template double on_curve<true>(double, double, double);
template double loss_of(const Chinchilla&, double, double, double);
template double loss_of(const DecayLaw&, double, double, double);
template double loss_of(const OverfitLaw&, double, double, double);
template double loss_of(const BoundedLaw&, double, double, double);

template float on_curve<false>(float, float, double);
template float on_curve<true>(float, float, double);
template float loss_of(const Chinchilla&, float, float, float);
template float loss_of(const DecayLaw&, float, float, float);
template float loss_of(const OverfitLaw&, float, float, float);
template float loss_of(const BoundedLaw&, float, float, float);

template void estimate_band(const BoundedLaw&, const Band&, Band::Values&);
template double expand_loss(const BoundedLaw*, const Length*, double, Taylor*);

#if __clang_major__ == 9
// Cling 0.9 leaves a cell uncompiled until something in it runs, and later cells then make their own copies.
const InstructionSet compiled_at_once = active_set();
#endif

DATAWALL_END_DETAIL
#endif
