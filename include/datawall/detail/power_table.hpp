// Fills in the tables from which some lanes take a law's two powers.
#pragma once

#include "math.hpp"

DATAWALL_BEGIN_DETAIL

/// Eight entries, each `step` times the one before. Those past the largest float are never read.
inline void fill_octaves(float (&entries)[8], double first, double step) {
  const double square = step * step;
  const double values[] = {first, first * step, first * square, first * step * square};
  for (int j = 0; j < 4; ++j) {
    entries[j] = static_cast<float>(scalar::within(values[j], 0, FLT_MAX));
    entries[j + 4] = static_cast<float>(scalar::within(values[j] * square * square, 0, FLT_MAX));
  }
}

/// The ratio is the [3/3] Pade approximant of (1 + r)^p, within 1.2e-7 for p from -2 to 0.
inline void tabulate(PowerTable& table, double coefficient, const Exponent<double>& p) {
  constexpr double centre = PowerTable::centre;
  double above = 1;
  double below = 1;
  for (int k = 0; k < 4; ++k) {
    table.above[k] = static_cast<float>(above);
    table.below[k] = static_cast<float>(below);
    constexpr double ratios[] = {3 / (6 * centre), 2 / (10 * centre), 1 / (12 * centre), 0};
    above *= (3 - k + p.value) * ratios[k];
    below *= (3 - k - p.value) * ratios[k];
  }
  // A biased exponent is i + 8j + 64k. The middle table is centred, so that no entry in use overflows.
  const auto at = [&](double octave) { return scalar::power_of(Log2<double>{octave, 0}, p); };
  fill_octaves(table.octaves[0], 1, at(1));
  fill_octaves(table.octaves[1], at(-32), at(8));
  fill_octaves(table.octaves[2], coefficient * power(centre * 0x1p-95, p), at(64));
  for (int j = 0; j < 4; ++j) table.octaves[2][j + 4] = table.octaves[2][j];
}

inline void tabulate(ChinchillaForm<float>& to, const ChinchillaForm<double>& from) {
  tabulate(to.tables.model, from.A, from.minus_alpha);
  tabulate(to.tables.data, from.B, from.minus_beta);
}

template <template <class> class Form>
void tabulate(Form<float>& to, const Form<double>& from) {
  tabulate(to.base, from.base);
}

DATAWALL_END_DETAIL
