// Plans that give up a little loss to save compute, or to be safe under several laws.
#pragma once

#include "../solve/budget.hpp"
#include "../solve/regret.hpp"

namespace datawall {

/// In nats.
inline constexpr double default_tolerance = 0.01;

/// Where the runs lie that are nearly the best. Not every pair of a size and an epoch count in it is one.
struct NearBest {
  double min_params{}, max_params{}, min_epochs{}, max_epochs{};
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

constexpr void check_tolerance(double tolerance) {
  require(is_zero_or_count(tolerance), "tolerance must be finite and 0 or more, not {}", tolerance);
}

/// Under one law, or the highest under a range of them.
template <class Laws>
constexpr double highest_loss(const Laws& laws, const Run& run) {
  return highest(laws,
                 [&](const auto& law) { return loss_of(law, run.params, run.unique_tokens, run.tokens); });
}

/// The most, or with a `sign` of -1 the least, of one count among the runs that reach `target`, given one
/// such run. It follows the best run at each value of the count outwards, and then looks everywhere beyond.
template <class Law>
constexpr double furthest(const Hooks<Law>& hooks, const Limits& limits, double flops, double target,
                          Plan known, double Run::*count, double sign) {
  const bool of_size = count == &Run::params;
  const double product = flops / 6;
  const double least = of_size ? limits.least_params : limits.least_tokens();
  const double most =
      of_size ? nearest_allowed(limits, product, least_count).params : limits.tokens_within(product);
  const double end = sign > 0 ? greater(most, least) : least;
  const auto best_between = [&](double a, double b) {
    Limits part = limits;
    (of_size ? part.least_params : part.fewest_tokens) = lesser(a, b);
    (of_size ? part.most_params : part.most_tokens) = greater(a, b);
    // Not best_plan: a law's own solver takes no fewest_tokens.
    return trimmed_plan(hooks, part, flops, Search<Law>(hooks.law, part, product, Region::everywhere).best());
  };
  double found = known.run.*count;
  for (int round = 0; round < 8; ++round) {
    const double start = known.run.*count;
    const double room = magnitude(ln(end / start));
    const auto at = [&](double distance) { return distance >= room ? end : start * exp_of(sign * distance); };
    // Above 0 while the target is reached, and near linear where the loss is a parabola.
    const auto reaching = [&](double distance) {
      const double loss = distance == 0 ? known.loss : best_between(at(distance), at(distance)).loss;
      const double spare = -shortfall(loss, target, known.loss, 10 * hint_from(hooks.law).slack);
      if (spare >= 0 && sign * at(distance) > sign * found) found = at(distance);
      return spare;
    };
    found = start;
    first_reaching(reaching, 0, room, 0.5, 1e-6);
    const double beyond = found * (1 + sign * 1e-3);
    if (sign * beyond >= sign * end) break;
    known = best_between(beyond, end);
    if (!(known.loss < target)) break;
  }
  return found;
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// The cheapest plan whose worst regret over a range of laws is within `tolerance` of the least. A law's
/// regret is its loss for the run, less its loss for its own best plan. The plan's `loss` is the highest
/// among the laws.
template <class Laws>
DATAWALL_NODISCARD constexpr Plan safe_plan(const Laws& laws, const Budget& budget,
                                            double tolerance = default_tolerance) {
  detail::check_tolerance(tolerance);
  const detail::Limits limits = detail::checked_limits(budget);
  const Plan found = detail::with_worst_regret(laws, limits, budget.flops, [&](const auto& hooks) {
    const Plan best = detail::checked_plan(hooks, detail::best_plan(hooks, limits, budget.flops));
    return detail::checked_plan(hooks, detail::cheapest_below(hooks, limits, best.loss + tolerance, best));
  });
  const double highest = detail::are_laws<Laws> ? detail::highest_loss(laws, found.run) : found.loss;
  return detail::plan_of(limits, budget.flops, {found.run.params, found.run.tokens}, highest);
}

/// The cheapest plan within `tolerance` nats of plan(law, budget).
template <class Law>
DATAWALL_NODISCARD constexpr Plan efficient_plan(const Law& law, const Budget& budget,
                                                 double tolerance = default_tolerance) {
  return safe_plan(detail::as_law(law), budget, tolerance);
}

/// The sizes and epochs of all the allowed runs that are within `tolerance` of the best: in loss for one law,
/// and in worst regret for a range of them.
template <class Laws>
DATAWALL_NODISCARD constexpr NearBest near_best(const Laws& laws, const Budget& budget,
                                                double tolerance = default_tolerance) {
  detail::check_tolerance(tolerance);
  const detail::Limits limits = detail::checked_limits(budget);
  return detail::with_worst_regret(laws, limits, budget.flops, [&](const auto& hooks) {
    const Plan best = detail::checked_plan(hooks, detail::best_plan(hooks, limits, budget.flops));
    const auto end = [&](double Run::*count, double sign) {
      return detail::furthest(hooks, limits, budget.flops, best.loss + tolerance, best, count, sign);
    };
    return NearBest{end(&Run::params, -1), end(&Run::params, 1),
                    detail::saturating_ratio(end(&Run::tokens, -1), limits.unique),
                    detail::saturating_ratio(end(&Run::tokens, 1), limits.unique)};
  });
}

DATAWALL_END
