// The best plan for a budget and the cheapest for a target, by a law's own solver or else by the search.
#pragma once

#include "furthest.hpp"
#include "laws.hpp"
#include "overfit.hpp"

namespace datawall {

/// In nats.
inline constexpr double default_tolerance = 0.01;

struct Plan {
  Run run{};
  double loss{};
  double flops{};          ///< spent, inference included
  double unspent_flops{};  ///< what the law or the limits find no use for
  double epochs{};
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

/// The published laws have exact solvers, and a Chinchilla part.
template <class Law>
inline constexpr bool has_solver = has_balance<Law> || std::is_same_v<Law, OverfitLaw>;

constexpr Chinchilla chinchilla_in(const DecayLaw& law) { return law.chinchilla; }
constexpr Chinchilla chinchilla_in(const OverfitLaw& law) { return law.chinchilla; }
/// Any other law stands for itself.
template <class Law>
constexpr Law chinchilla_in(const Law& law) {
  return law;
}

/// A bound on the compute that reaches a loss: each term must be under it alone.
constexpr double least_flops_for(const Chinchilla& law, double target) {
  const double room = greater(target - law.E, DBL_EPSILON * target);
  return exp_of(ln(law.A / room) / law.alpha + ln(law.B / room) / law.beta);
}

DATAWALL_INLINE constexpr Plan plan_of(const Limits& limits, double flops, const Choice& run, double loss) {
  const double spent = limits.flops(run), unspent = flops - spent > 1e-12 * flops ? flops - spent : 0;
  const double epochs = saturating_ratio(run.tokens, limits.unique);
  return {{run.params, limits.unique, run.tokens}, loss, spent, unspent, epochs};
}

/// The plan of a run that a solver found.
template <class Law>
DATAWALL_INLINE constexpr Plan trimmed_plan(const Hooks<Law>& hooks, const Limits& limits, double flops,
                                            const Choice& found) {
  const Choice run = trimmed_to_limits(limits, flops, found);
  return plan_of(limits, flops, run, hooks.loss(run.params, limits.unique, run.tokens));
}

template <class Law>
constexpr Choice best_run(const Hooks<Law>& hooks, const Limits& limits, double product) {
  if constexpr (has_solver<Law>) {
    return solved_run(hooks, limits, product);
  } else {
    const Choice run = Search<Law>(alone(hooks.law), limits, 6 * product).best().run;
    // Counts under 2 are tried only if the best run is at 2, and the formula has no pole at 1.
    const Estimate one(1, 0, true);
    if (lesser(run.params, run.tokens) > 2.01 || !is_count(Estimate(hooks.law.loss(one, one, one)).value))
      return run;
    return Search<Law>(alone(hooks.law), limits, 6 * product, false, 0).best().run;
  }
}

template <class Law>
constexpr Plan best_plan(const Hooks<Law>& hooks, const Limits& limits, double flops) {
  return trimmed_plan(hooks, limits, flops, best_run(hooks, limits, flops / 6));
}

/// Whether only the library's own range stops the run.
constexpr bool is_unbounded(const Run& run) {
  return !is_within(run.params, 2 * least_count, most_count / 2) ||
         !is_within(run.tokens, 2 * least_count, most_count / 2);
}

template <class Law>
constexpr Plan checked_plan(const Hooks<Law>& hooks, const Plan& plan, std::size_t index = no_index) {
  if (!has_solver<Law>) checked_loss(plan.loss, index);
  require_at(index, !is_unbounded(plan.run),
             "the best run is outside 1e-50 to 1e50: {} parameters, {} tokens", plan.run.params,
             plan.run.tokens);
  hooks.check_seen(lesser(plan.run.unique_tokens, plan.run.tokens), index);
  checked_loss(plan.loss, index);
  return plan;
}

/// More than any run within the range of counts can cost.
inline constexpr double any_budget = 1e102;

/// The cheapest plan that reaches `target` under a law with a solver, given one that does.
template <class Law>
constexpr Plan cheapest_below(const Hooks<Law>& hooks, const Limits& limits, double target,
                              const Plan& known) {
  const double least = greater(limits.least_flops(), least_flops_for(chinchilla_in(hooks.law), target));
  Plan found = known;
  const auto missing = [&](double log_flops) {
    const Plan tried =
        log_flops >= ln(known.flops) ? known : best_plan(hooks, limits, greater(exp_of(log_flops), least));
    const double miss = shortfall(tried.loss, target, known.loss, rounding);
    if (miss <= 0 && tried.flops <= found.flops) found = tried;
    return miss;
  };
  first_reaching(missing, ln(least) - 1e-9, ln(known.flops));
  return found;
}

/// `limit` is the best plan for any budget.
template <class Law>
constexpr std::optional<Plan> cheapest(const Hooks<Law>& hooks, const Limits& limits, double target,
                                       const Plan& limit) {
  if (!has_solver<Law>) checked_loss(limit.loss);
  // A floor that runs only tend to is out of reach, though doubles round to it.
  if (target < limit.loss * (is_unbounded(limit.run) ? 1 + 4 * rounding : 1)) return std::nullopt;
  Plan found = limit;
  if constexpr (has_solver<Law>) {
    found = cheapest_below(hooks, limits, target, limit);
  } else {  // a budget that is real has a finer grid, so it comes first
    const Regret<Law> loss = alone(hooks.law);
    for (const double flops : {greater(1e28, 2 * limits.least_flops()), any_budget}) {
      const Valleys valleys = Search<Law>(loss, limits, flops).valleys(0, target);
      if (valleys.items[0].value > target) continue;
      const Plan tried = trimmed_plan(hooks, limits, flops, cheapest_run(loss, limits, valleys, target).run);
      if (tried.loss <= target) found = tried;
      break;
    }
  }
  found.unspent_flops = 0;
  return some(checked_plan(hooks, found));
}

DATAWALL_END_DETAIL
