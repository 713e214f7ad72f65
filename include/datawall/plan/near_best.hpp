// Plans that give up a little loss to save compute, or to be safe under several laws.
#pragma once

#include "../solve/budget.hpp"
#include "../solve/hedge.hpp"

namespace datawall {

/// Where the runs lie that are nearly the best. Not every pair of a size and an epoch count in it is one.
struct NearBest {
  double min_params{}, max_params{}, min_epochs{}, max_epochs{};
};

}  // namespace datawall

DATAWALL_BEGIN

/// The cheapest plan whose worst regret over the laws is within `tolerance` of the least. A law's regret is
/// its loss for the run, less its loss for its own best plan. With no tolerance given, it gives up the lesser
/// of 0.01 nats and what repetition costs, and goes between valleys that tie.
template <class Laws>
DATAWALL_NODISCARD constexpr Plan safe_plan(const Laws& laws, const Budget& budget,
                                            double tolerance = detail::unstated) {
  using namespace detail;
  check_tolerance(tolerance);
  const auto each = checked_laws(laws);
  const Limits limits = checked_limits(budget);
  const Choice run =
      Hedge<decltype(checked_laws(laws))>(each, limits, budget.flops).safest(tolerance, unit_of(laws)).run;
  Plan worst{};
  for (const auto& law : each) {
    const auto hooks = checked_law(law);
    const Plan plan = checked_plan(hooks, trimmed_plan(hooks, limits, budget.flops, run));
    if (plan.loss > worst.loss) worst = plan;
  }
  return worst;
}

/// Another name for safe_plan. Under one law, that is the cheapest plan within `tolerance` of the lowest
/// loss.
template <class Laws>
DATAWALL_NODISCARD constexpr Plan efficient_plan(const Laws& laws, const Budget& budget,
                                                 double tolerance = detail::unstated) {
  return safe_plan(laws, budget, tolerance);
}

/// The sizes and epochs of all the allowed runs that are within `tolerance` of the best, 0.01 nats by
/// default: in loss for one law, and in worst regret for several.
template <class Laws>
DATAWALL_NODISCARD constexpr NearBest near_best(const Laws& laws, const Budget& budget,
                                                double tolerance = detail::unstated) {
  using namespace detail;
  check_tolerance(tolerance);
  tolerance = tolerance_for(tolerance, unit_of(laws), unlimited);
  const auto each = checked_laws(laws);
  const Limits limits = checked_limits(budget);
  const Hedge<decltype(checked_laws(laws))> hedge(each, limits, budget.flops);
  const Valleys valleys = hedge.valleys(tolerance);
  const double target = checked_loss(valleys.items[0].value) + tolerance;
  const auto towards = [&](double Choice::*count, double end) {
    const auto slice_at = [&](double value) {
      Limits fixed = limits;
      if (count == &Choice::params) fixed.least_params = fixed.most_params = value;
      if (count == &Choice::tokens) fixed.fewest_tokens = fixed.most_tokens = value;
      return Slice{fixed, budget.flops, false};
    };
    const auto measure = [&](const Choice& run) { return run.*count; };
    const Choice run = furthest(hedge.regret(), valleys, target, end, measure, slice_at).run;
    return trimmed_to_limits(limits, budget.flops, run).*count;
  };
  const double largest = nearest_allowed(limits, budget.flops / 6, least_count).params;
  const double longest = greater(limits.tokens_within(budget.flops / 6), limits.least_tokens());
  return {towards(&Choice::params, limits.least_params),
          towards(&Choice::params, greater(largest, limits.least_params)),
          saturating_ratio(towards(&Choice::tokens, limits.least_tokens()), limits.unique),
          saturating_ratio(towards(&Choice::tokens, longest), limits.unique)};
}

DATAWALL_END
