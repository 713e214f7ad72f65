// What a search minimises: the worst regret over some laws. For one law, that is its loss.
#pragma once

#include "../formula/cells.hpp"
#include "../formula/taylor.hpp"
#include "limits.hpp"
#include "minimum.hpp"

DATAWALL_BEGIN_DETAIL

/// A loss that is not positive is the lowest, so that the caller refuses it. NaN is passed over.
DATAWALL_INLINE constexpr double ranked(double loss) {
  return DATAWALL_LIKELY(DATAWALL_BIT_CAST(std::uint64_t, loss) < DATAWALL_BIT_CAST(std::uint64_t, no_value))
             ? loss
         : bits_of(loss) >> 63 == 1 && !is_nan(loss) ? 0
                                                     : no_value;
}

/// One count of tokens, and the unique ones among them.
struct Length {
  Estimate seen, tokens;
  bool repeats;
};

/// A few rows of a grid, each for one count of tokens. A cell's size is its column's, or the largest that its
/// row allows if that is less.
struct Band {
  static constexpr int rows = 4, most_columns = 48;
  using Values = double[most_columns][rows];
  double log_tokens[rows], log_largest[rows], unique;
  const double* sizes;
  int columns;  ///< 1 or more
};

/// A compiler takes the terms in D alone out of the loop.
template <class Lane, std::size_t... i, class Law>
[[gnu::flatten]] DATAWALL_INLINE constexpr void estimate_cells(const Law law, const Band& band,
                                                               Band::Values& losses) {
  using X = Cells<Lane, i...>;
  const X largest = X::exp(X::load(band.log_largest)), nearly = X::exp(X::load(band.log_tokens));
  // The row at one epoch must repeat nothing, whatever the rounding.
  const X seen = X::smaller(nearly, band.unique), tokens = X::larger(seen, nearly * (1 - 1e-5));
  int column = band.columns;
  do {
    --column, X(law.loss(X::smaller(largest, band.sizes[column]), seen, tokens)).store(losses[column]);
  } while (column > 0);
}

#ifdef DATAWALL_QUADS
template <class Law>
__attribute__((flatten, target("avx2,fma"))) void estimate_quads(const Law& law, const Band& band,
                                                                 Band::Values& losses) {
  estimate_cells<Quads, 0>(law, band, losses);
}
#endif

template <class Law>
DATAWALL_ENTRY constexpr void estimate_band(const Law& law, const Band& band, Band::Values& losses) {
#ifdef DATAWALL_QUADS
  if (!DATAWALL_IS_CONSTANT() && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return estimate_quads(law, band, losses);
#endif
  estimate_cells<Singles, 0, 1, 2, 3>(law, band, losses);
}

/// A loss, and if `sloped` its derivatives in x = ln N and y = ln D.
template <bool sloped, class Law>
[[gnu::flatten]] DATAWALL_ENTRY constexpr double expand_loss(const Law* law, const Length* length,
                                                             const Estimate* size, Taylor* loss) {
  const double n = size->value, d = length->tokens.value, fresh = length->repeats ? 0 : d;
  if constexpr (!sloped) return Taylor(law->loss(*size, length->seen, length->tokens)).level.value;
  *loss = law->loss(Taylor(*size, n, 0, n, 0, 0), Taylor(length->seen, 0, fresh, 0, 0, fresh),
                    Taylor(length->tokens, 0, d, 0, 0, d));
  return loss->level.value;
}

/// The highest of the laws' losses, each less its offset, of which the first is 0. Where the offsets are what
/// each law's best loss exceeds the first law's by, it is that first best loss plus the worst regret.
template <class Law>
struct Regret {
  const Law* laws;
  const double* offsets;
  std::size_t count;

  /// `loss_under(k)` is the loss under law k.
  template <class LossUnder>
  constexpr double of(LossUnder loss_under) const {
    double worst = -no_value;
    for (std::size_t k = 0; k < count; ++k) worst = greater(worst, loss_under(k) - offsets[k]);
    return worst;
  }

  constexpr double at(const Choice& run, double unique) const {
    const Estimate params = Estimate::with_log(run.params), tokens = Estimate::with_log(run.tokens);
    const Estimate seen = Estimate::smaller(tokens, unique);
    return of([&](std::size_t k) { return ranked(Estimate(laws[k].loss(params, seen, tokens)).value); });
  }

  /// `losses` is room to work in.
  constexpr void over(const Band& band, Band::Values& values, Band::Values& losses) const {
    estimate_band(laws[0], band, values);
    for (std::size_t k = 1; k < count; ++k) {
      estimate_band(laws[k], band, losses);
      for (int i = 0; i < band.columns; ++i) {
        for (int row = 0; row < Band::rows; ++row)
          values[i][row] = greater(values[i][row], losses[i][row] - offsets[k]);
      }
    }
  }

  /// Derivatives cost most, so only the worst law's are taken.
  constexpr Taylor around(const Length& length, double log_params) const {
    const Estimate size = Estimate::from_log(log_params);
    Taylor f;
    std::size_t worst = 0;
    double most = -no_value;
    for (std::size_t k = 0; k < count && count > 1; ++k) {
      const double value = ranked(scalar::fastest<expand_loss<false, Law>>(laws + k, &length, &size, &f));
      if (value - offsets[k] > most) most = value - offsets[k], worst = k;
    }
    const double value = ranked(scalar::fastest<expand_loss<true, Law>>(laws + worst, &length, &size, &f));
    const double sum = magnitude(f.x) + magnitude(f.y) + magnitude(f.xx) + magnitude(f.xy) + magnitude(f.yy);
    if (value == 0 || !is_within(value + sum, 0, 1e100)) f = Taylor(0);
    return f.level = value - offsets[worst], f;
  }
};

inline constexpr double no_offset = 0;

template <class Law>
constexpr Regret<Law> alone(const Law& law) {
  return {&law, &no_offset, 1};
}

DATAWALL_END_DETAIL
