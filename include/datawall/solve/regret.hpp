// Several plausible laws as one: the worst of their regrets.
#pragma once

#include "plans.hpp"

DATAWALL_BEGIN_DETAIL

/// A law whose loss is 1, plus the most that any of `laws` loses against its own best plan.
template <class Law>
struct WorstRegret {
  const Law* laws;
  const double* best_losses;
  std::size_t count;
  double log_params, log_tokens;  ///< the middle of their best plans

  template <class X>
  constexpr X loss(X params, X unique, X tokens) const {
    X worst = laws[0].loss(params, unique, tokens) - (best_losses[0] - 1);
    for (std::size_t i = 1; i < count; ++i)
      worst = X::larger(worst, laws[i].loss(params, unique, tokens) - (best_losses[i] - 1));
    return worst;
  }
};

/// Its valleys are narrow, and the lowest is usually between the laws' own.
template <class Law>
constexpr SearchHint hint_from(const WorstRegret<Law>& regret) {
  if (DATAWALL_IS_CONSTANT()) return {1, 1e-6, regret.log_params, regret.log_tokens};
  return {0.25, 2 * search_slack, regret.log_params, regret.log_tokens};
}

/// Returns use(hooks) for the WorstRegret of a range of laws, or for the law itself if there is just one.
template <class Laws, class Use>
constexpr auto with_worst_regret(const Laws& laws, const Limits& limits, double flops, Use use) {
  if constexpr (is_calibration<Laws>) {
    return with_worst_regret(laws.laws, limits, flops, use);
  } else if constexpr (!is_range<Laws>) {
    return use(checked_law(laws));
  } else {
    require(std::size(laws) > 0, "a plan needs at least one law");
    auto best_losses = one_each<double>(laws);
    const auto count = static_cast<double>(best_losses.size());
    Choice middle{0, 0};
    for (std::size_t i = 0; i < best_losses.size(); ++i) {
      const auto hooks = checked_law(std::data(laws)[i]);
      const Plan best = checked_plan(hooks, best_plan(hooks, limits, flops), i);
      best_losses[i] = best.loss;
      middle = {middle.params + ln(best.run.params) / count, middle.tokens + ln(best.run.tokens) / count};
    }
    using Law = std::decay_t<decltype(*std::data(laws))>;
    if constexpr (is_law<Law>) {
      return use(Hooks<WorstRegret<Law>>(
          {std::data(laws), best_losses.data(), best_losses.size(), middle.params, middle.tokens}));
    } else {
      return use(checked_law(StandIn<>{}));
    }
  }
}

DATAWALL_END_DETAIL
