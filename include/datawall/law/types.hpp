// A run, and the constants of the three laws.
#pragma once

#include "../detail/number.hpp"

namespace datawall {

/// N parameters trained on D tokens, drawn from U unique ones.
template <class T>
struct BasicRun {
  T params{};
  T unique_tokens{};
  T tokens{};

  DATAWALL_SETTER(BasicRun, params)
  DATAWALL_SETTER(BasicRun, unique_tokens)
  DATAWALL_SETTER(BasicRun, tokens)
};
using Run = BasicRun<double>;

/// L = E + A/N^alpha + B/D^beta (Hoffmann et al. 2022). Every token counts as new.
struct Chinchilla {
  double E{}, A{}, B{}, alpha{}, beta{};
};

/// L = E + A/N'^alpha + B/D'^beta (Muennighoff et al. 2023). It never predicts harm.
struct DecayLaw {
  Chinchilla chinchilla{};
  double data_decay{};
  double param_decay{};
};

/// L = E + A/N^alpha + B/D^beta + P R^delta (N/U^gamma)^kappa (Lovelace et al. 2026).
struct OverfitLaw {
  Chinchilla chinchilla{};
  double P{};
  double delta = 1, kappa = 1, gamma = 1;
};

}  // namespace datawall
