// From a budget to a model that can be launched and a whole number of steps, at the true cost of a token.
// All of it is constexpr.
#pragma once

#include "configure/search.hpp"
#include "plan.hpp"

namespace datawall {

/// Its run has the model's law_params, and its flops are at true cost. Less than a step is not `unspent`.
struct Config : Plan {
  Transformer model{};
  std::int64_t steps{};
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

/// Returns use(law). For a range, the law is their worst regret against what
/// `baseline` gives each, which is 1 where none has any.
template <class Laws, class Baseline, class Use>
constexpr auto against(const Laws& laws, [[maybe_unused]] Baseline baseline, Use use) {
  if constexpr (is_range<Laws>) {
    require(std::size(laws) > 0, "a plan needs at least one law");
    auto losses = one_each<double>(laws);
    for (std::size_t i = 0; i < losses.size(); ++i) losses[i] = baseline(checked_law(std::data(laws)[i]).law);
    using Law = std::decay_t<decltype(*std::data(laws))>;
    return use(WorstRegret<Law>{std::data(laws), losses.data(), losses.size(), 0, 0});
  } else {
    return use(checked_law(laws).law);
  }
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// The model of this family, and the steps, with the lowest loss within the budget and its limits. For a
/// range of laws it has the least worst regret, and its `loss` is their highest. With a `tolerance`, it is
/// the cheapest within that many nats of the best.
template <class Laws, class T>
DATAWALL_NODISCARD constexpr Config configure(const Laws& laws, const Budget& budget,
                                              const Transformer& family, T tokens_per_step,
                                              double tolerance = 0) {
  using namespace detail;
  check_tolerance(tolerance);
  checked_counts(family);
  const double step = widened(tokens_per_step);
  require(is_within(step, 1, most_whole) && rounded_down(step) == step,
          "tokens_per_step must be a whole number from 1 to 1e15, not {}", step);
  const Shapes shapes{family, checked_limits(budget), budget.flops, step};
  const auto best_for = [&](const auto& law, double within) {
    const auto search = search_shapes(law, shapes, within);
    require(search.lowest().groups > 0,
            "no shape of the family meets the limits: see min_params, max_params and tokens_per_step");
    return within > 0 ? search.cheapest(search.lowest().loss + within) : search.lowest();
  };
  const Trial found = against(
      laws, [&](const auto& law) { return best_for(law, 0).loss; },
      [&](const auto& law) { return best_for(law, tolerance); });
  const Choice run{found.params, found.steps * step};
  const double highest = highest_loss(laws, {run.params, shapes.limits.unique, run.tokens});
  Plan planned = plan_costing(found.flops, shapes.limits, budget.flops, run, highest);
  if (planned.unspent_flops < found.token_flops * step) planned.unspent_flops = 0;
  return {planned, with_groups(family, found.groups).with_layers(found.layers),
          static_cast<std::int64_t>(found.steps)};
}

template <class Laws>
DATAWALL_NODISCARD constexpr Config configure(const Laws& laws, const Budget& budget,
                                              const Transformer& family, const Launch& launch,
                                              double tolerance = 0) {
  return configure(laws, budget, family, launch.tokens_per_step, tolerance);
}

/// plan(law, budget) at the true cost of a token, over the sizes that the family has.
template <class Law>
DATAWALL_NODISCARD constexpr Plan plan(const Law& law, const Budget& budget, const Transformer& family) {
  return configure(detail::as_law(law), budget, family, 1);
}

/// safe_plan(laws, budget, tolerance), likewise.
template <class Laws>
DATAWALL_NODISCARD constexpr Plan safe_plan(const Laws& laws, const Budget& budget, const Transformer& family,
                                            double tolerance = default_tolerance) {
  return configure(laws, budget, family, 1, tolerance);
}

/// The share of its compute, from 0 to 1, that training `model` on `tokens` wastes. It is held against the
/// cheapest run of its family, within the budget's limits, whose loss is as low under each of the laws.
template <class Laws, class D>
DATAWALL_NODISCARD constexpr double wasted_share(const Laws& laws, const Budget& budget,
                                                 const Transformer& model, D tokens) {
  using namespace detail;
  const Limits limits = limits_of(budget);
  const Run run = checked(Run{law_params(model), limits.unique, widened(tokens)});
  const Shapes shapes{model, limits, true_flops(flops_per_token(model), run.tokens, limits), 1};
  const auto own_loss = [&](const auto& law) { return loss(law, run); };
  const double target = is_range<Laws> ? 1 : highest_loss(laws, run);
  const Trial found = against(
      laws, own_loss, [&](const auto& law) { return search_shapes(law, shapes, 0).cheapest(target); });
  return 1 - lesser(found.flops, shapes.flops) / shapes.flops;
}

DATAWALL_END
