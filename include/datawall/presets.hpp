// Constants that are published, or fitted on published runs. Each was fitted on one corpus with one
// tokeniser: losses compare within a preset only.
#pragma once

#include "law.hpp"

namespace datawall::presets {

/// Muennighoff et al. 2023 (arXiv 2305.16264) on C4, from the README of huggingface/datablations.
/// E, A and B are e^0.6254804, e^6.255414 and e^7.3049974.
inline constexpr DecayLaw muennighoff{
    {1.8691436784054856, 520.8249516599186, 1487.7160937828603, 0.3526596, 0.3526596}, 15.387756, 5.309743};

/// Their fit with D' and no N', from their fitting notebook.
inline constexpr DecayLaw muennighoff_data_only{muennighoff.chinchilla, 2.9157212, no_decay};

/// Hoffmann et al. 2022, from the notebook of epoch-research/analyzing-chinchilla.
/// E, A and B are e^0.5267228, e^6.0073404 and e^6.0179186.
inline constexpr Chinchilla hoffmann{1.6933736809989528, 406.4010175194736, 410.7228269450399, 0.33917084,
                                     0.2849083};

/// The same, as usually quoted. The rounding moves the optimum a long way.
inline constexpr Chinchilla hoffmann_rounded{1.69, 406.4, 410.7, 0.34, 0.28};

/// The refit of Hoffmann's runs by Besiroglu et al. 2024, from the same notebook.
inline constexpr Chinchilla besiroglu{1.81686, 482.00572, 2085.4342, 0.34781, 0.36585};

/// Lovelace et al. 2026 (arXiv 2605.01640) on C4, quoted second-hand. It was fitted on runs of at most
/// 64 epochs, and overstates the harm far beyond that.
inline constexpr OverfitLaw lovelace_c4{{1.9031, 432.63, 5360.24, 0.3362, 0.3868}, 0.002857};

/// fit_bounded on the C4 runs of Muennighoff et al. 2023, with repeated configurations averaged: GPT-2 models
/// and tokeniser, weight decay 0.1 and dropout 0.1 (both quoted second-hand). N counts the tied vocabulary
/// matrix once.
inline constexpr BoundedLaw bounded_c4{1.87935,  8.99684, 0.0573046, 0.156680, 0.346607, 0.577581,
                                       0.455582, 124.825, 0.103449,  0.895335, 1.22636};

/// fit_bounded on the Dolma runs of Qin et al. 2026 (arXiv 2607.25271): OLMo 3 models, weight decay 0.1, and
/// no dropout that their sources mention. N is nominal, with one of the two vocabulary matrices.
inline constexpr BoundedLaw bounded_dolma{1.65950,  9.76402, 0.0468657, 0.129688, 0.395847, 1.41330,
                                          0.868578, 83.4889, 0.428153,  1.04657,  1.05989};

/// For small batches on small corpora. examples/make_preset.cpp fits it, through a mix's loss, to the runs
/// behind share_wikipedia. They have one model size, so what it says of size comes from bounded_dolma.
inline constexpr BoundedLaw bounded_small{2.06243,   10.5884, 0.0290027, 0.0526548, 0.207812, 0.123169,
                                          0.0285657, 13.3695, 0.0849752, 1.02153,   1.44325};

/// For safe_plan, when you do not know which of them your own training is like.
inline constexpr std::array<BoundedLaw, 3> recipes{bounded_c4, bounded_dolma, bounded_small};
inline constexpr std::array<const char*, 3> recipe_names{"bounded_c4", "bounded_dolma", "bounded_small"};

/// Fitted on Wikipedia mixed with web text, from Zhou et al. 2026 (arXiv 2606.07597): 124M parameters, and no
/// weight decay. With one model size, its A is not measured.
inline constexpr ShareLaw share_wikipedia{1.900, 0.3104, 0.4381, 0.3256,  0.5727,
                                          15.06, 0.1852, 1.004,  0.01101, 2.300};

/// Fitted on StarCoder mixed with web text, from the Marin project: 17M and 301M parameters. The three runs
/// with no code are left out.
inline constexpr ShareLaw share_code{0.9648, 0.1237,  0.1154, 0.3752,    0.06176,
                                     5.081,  0.08137, 0.4710, 0.0007434, 3.859};

}  // namespace datawall::presets

DATAWALL_BEGIN_DETAIL

template <class Law, class Preset>
constexpr bool is_preset([[maybe_unused]] const Law& law, [[maybe_unused]] const Preset& preset) {
  bool same = std::is_same_v<Law, Preset>;
  if constexpr (std::is_same_v<Law, Preset>) {
    for (std::size_t i = 0; i < size_of<Law>; ++i)
      same = same && is_same(constants_of(law)[i].value, constants_of(preset)[i].value);
  }
  return same;
}

/// All 0 for a law that is not a preset.
template <class Law>
constexpr Evidence evidence_behind(const Law& law) {
  using namespace presets;
  const auto is = [&](const auto&... any) { return (is_preset(law, any) || ...); };
  if (is(bounded_c4, muennighoff, muennighoff_data_only, lovelace_c4))
    return {8.67e9, 1.78e11, 8.8e10, is(lovelace_c4) ? 60.67 : 9000, 9.26e21, 7.099e6, 1e8};
  if (is(hoffmann, hoffmann_rounded, besiroglu)) return {1.618e10, 3.178e11, 0, 1, 1.296e22, 5.733e7, 0};
  if (is(bounded_dolma)) return {6e8, 6.08e10, 6.08e10, 128, 1.728e20, 1.4e7, 1.4e7};
  if (is(bounded_small, share_wikipedia)) return {1.24e8, 1.169e8, 1.169e8, 13, 2.783e18, 1.24e8, 7.281e6};
  if (is(share_code)) return {3.012e8, 1.903e8, 1.903e8, 15.83, 5.445e18, 1.659e7, 1.049e7};
  return {};
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// The range of the public runs behind a preset. A law that is not one is refused: a Fit has its own
/// `evidence`.
template <class Law>
DATAWALL_NODISCARD constexpr Evidence preset_evidence(const Law& law) {
  const Evidence evidence = detail::evidence_behind(law);
  detail::require(evidence.flops > 0,
                  "this law is not a preset, so its runs are unknown: pass its Fit or an Evidence");
  return evidence;
}

/// For a preset, or the highest factors over a range of them.
template <class Laws, std::enable_if_t<detail::is_law<Laws> || detail::is_range<Laws>, int> = 0>
DATAWALL_NODISCARD constexpr Extrapolation extrapolation(const Laws& presets, const Run& run) {
  Extrapolation most{};
  for (const auto& law : detail::checked_laws(presets))
    most = detail::joined(most, extrapolation(preset_evidence(law), run));
  return most;
}

DATAWALL_END
