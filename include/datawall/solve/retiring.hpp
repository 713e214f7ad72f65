// What configure/search.hpp still calls.
#pragma once

#include "hedge.hpp"

DATAWALL_BEGIN_DETAIL

template <class Law>
struct WorstRegret {
  const Law* laws;
  const double* best_losses;
  std::size_t count;
  double log_params, log_tokens;

  template <class X>
  constexpr X loss(X params, X unique, X tokens) const {
    X worst = laws[0].loss(params, unique, tokens) - (best_losses[0] - 1);
    for (std::size_t i = 1; i < count; ++i)
      worst = X::larger(worst, laws[i].loss(params, unique, tokens) - (best_losses[i] - 1));
    return worst;
  }
};

template <class Law>
constexpr double estimated_loss(const Law* law, double log_params, double seen, double log_seen,
                                double tokens, double log_tokens) {
  return ranked(Estimate(law->loss(Estimate::from_log(log_params), Estimate(seen, log_seen, true),
                                   Estimate(tokens, log_tokens, true)))
                    .value);
}

template <class Laws>
constexpr double highest_loss(const Laws& laws, const Run& run) {
  return highest(laws,
                 [&](const auto& law) { return loss_of(law, run.params, run.unique_tokens, run.tokens); });
}

DATAWALL_END_DETAIL
