// The best plan for a budget and the cheapest for a target, by a law's own solver or else by the search.
#pragma once

#include "laws.hpp"
#include "overfit.hpp"
#include "search.hpp"

namespace datawall {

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

constexpr Chinchilla chinchilla_in(const Chinchilla& law) { return law; }
template <class Law>
constexpr Chinchilla chinchilla_in(const Law& law) {
  return law.chinchilla;
}

/// A bound on the compute that reaches a loss: each term must be under it alone.
constexpr double least_flops_for(const Chinchilla& law, double target) {
  const double room = greater(target - law.E, DBL_EPSILON * target);
  return exp_of(ln(law.A / room) / law.alpha + ln(law.B / room) / law.beta);
}

DATAWALL_INLINE constexpr Plan plan_costing(double spent, const Limits& limits, double flops,
                                            const Choice& run, double loss) {
  const double unspent = flops - spent > 1e-12 * flops ? flops - spent : 0;
  return {{run.params, limits.unique, run.tokens},
          loss,
          spent,
          unspent,
          saturating_ratio(run.tokens, limits.unique)};
}

constexpr Plan plan_of(const Limits& limits, double flops, const Choice& run, double loss) {
  return plan_costing(limits.flops(run), limits, flops, run, loss);
}

/// The plan of a run that a solver found.
template <class Law>
DATAWALL_INLINE constexpr Plan trimmed_plan(const Hooks<Law>& hooks, const Limits& limits, double flops,
                                            const Choice& found) {
  const Choice run = trimmed_to_limits(limits, flops, found);
  return plan_of(limits, flops, run, hooks.loss(run.params, limits.unique, run.tokens));
}

template <class Law>
constexpr Choice best_run(const Hooks<Law>& hooks, const Limits& limits, double product,
                          [[maybe_unused]] Region region = Region::everywhere) {
  if constexpr (has_solver<Law>) {
    return solved_run(hooks, limits, product);
  } else {
    return Search<Law>(hooks.law, limits, product, region).best();
  }
}

template <class Law>
constexpr Plan best_plan(const Hooks<Law>& hooks, const Limits& limits, double flops,
                         Region region = Region::everywhere) {
  return trimmed_plan(hooks, limits, flops, best_run(hooks, limits, flops / 6, region));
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

/// How near to its target a loss must come, as a share of it.
template <class Law>
constexpr double slack_of(const Hooks<Law>& hooks) {
  return has_solver<Law> ? rounding : 10 * hint_from(hooks.law).slack;
}

/// Above 0 while `loss` misses the target. It is near linear in the logarithm of compute or data: far from
/// the floor, where the loss falls as a power, and close to it, where the loss is a parabola.
constexpr double shortfall(double loss, double target, double floor, double slack) {
  if (!is_within(loss, 0, no_value)) loss = no_value;
  if (loss <= target && loss >= target * (1 - slack) && loss > floor * (1 + slack)) return 0;
  const auto height = [&](double x) {
    return ln(1 + power(clamped((x - floor) / (0.01 * target), 1e-40, 1e200), 0.5));
  };
  const double miss = magnitude(height(loss) - height(target));
  return greater(miss, 1e-20) * (loss > target ? 1 : -1);
}

/// The cheapest plan that reaches `target`, given one that does. That plan spends all of its own cost, so the
/// search keeps to the edge of each budget, and then looks everywhere within the last.
template <class Law>
constexpr Plan cheapest_below(const Hooks<Law>& hooks, const Limits& limits, double target, Plan known) {
  for (int round = 0; round < 8; ++round) {
    double least = limits.least_flops();
    Plan found = known;
    const auto missing = [&](double log_flops) {
      const Plan tried = log_flops >= ln(known.flops)
                             ? known
                             : best_plan(hooks, limits, greater(exp_of(log_flops), least), Region::edge);
      const double miss = shortfall(tried.loss, target, known.loss, slack_of(hooks));
      if (miss <= 0 && tried.flops <= found.flops) found = tried;
      return miss;
    };
    if constexpr (has_solver<Law>) {
      least = greater(least, least_flops_for(chinchilla_in(hooks.law), target));
      first_reaching(missing, ln(least) - 1e-9, ln(known.flops));
    } else {  // downwards, from no more than any real budget if that is enough
      const double from =
          known.flops > 1e28 && least < 1e28 && missing(ln(1e28)) <= 0 ? ln(found.flops) : ln(known.flops);
      const auto spare = [&](double cut) { return -missing(from - cut); };
      first_reaching(spare, 0, from - ln(least) + 1e-9, 1, 1e-8);
    }
    found.unspent_flops = 0;
    if (has_solver<Law> || found.flops * (1 - 1e-6) <= limits.least_flops()) return found;
    // Constant evaluation has no steps to spare for that, unless the search came from afar.
    if (DATAWALL_IS_CONSTANT() && found.flops > 0.01 * known.flops) return found;
    known = best_plan(hooks, limits, found.flops * (1 - 1e-6));
    if (!(known.loss < target * (1 - slack_of(hooks)))) return found;
  }
  known.unspent_flops = 0;
  return known;
}

/// `limit` is the best plan for any budget.
template <class Law>
constexpr std::optional<Plan> cheapest(const Hooks<Law>& hooks, const Limits& limits, double target,
                                       const Plan& limit) {
  if (!has_solver<Law>) checked_loss(limit.loss);
  // A floor that runs only tend to is out of reach, though doubles round to it.
  if (target < limit.loss * (is_unbounded(limit.run) ? 1 + 4 * rounding : 1)) return std::nullopt;
  return some(checked_plan(hooks, cheapest_below(hooks, limits, target, limit)));
}

DATAWALL_END_DETAIL
