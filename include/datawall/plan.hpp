// The best run for a budget or a target, under any law. All of it is constexpr.
#pragma once

#include "plan/advice.hpp"
#include "plan/near_best.hpp"

DATAWALL_BEGIN_DETAIL

constexpr void check_target(double loss) {
  require(is_count(loss), "the target loss must be finite and above 0, not {}", loss);
}

template <class Law>
constexpr Plan checked_best_plan(const Hooks<Law>& hooks, const Budget& budget) {
  return checked_plan(hooks, best_plan(hooks, checked_limits(budget), budget.flops));
}

/// The best run with every token new: under the law's Chinchilla part, if it has one.
template <class Law>
constexpr Run fresh_run(const Hooks<Law>& hooks, const Budget& budget) {
  const Hooks<decltype(chinchilla_in(hooks.law))> fresh(chinchilla_in(hooks.law));
  return checked_best_plan(fresh, budget.with_unique_tokens(unlimited)).run;
}

/// The size of the best fresh run that has these tokens.
template <class Law>
DATAWALL_INLINE constexpr double paired_params(const Hooks<Law>& hooks, double tokens) {
  if constexpr (has_solver<Law>) {
    return support_of(chinchilla_in(hooks.law)).at(tokens);
  } else {
    Run run{};
    const auto missing = [&](double log_flops) {
      run = fresh_run(hooks, Budget{exp_of(log_flops)}.with_min_tokens_per_param(0));
      return magnitude(ln(tokens / run.tokens)) < 1e-4 ? 0 : ln(tokens / run.tokens);
    };
    const double log_flops = first_reaching(missing, ln(tokens), 230);
    require(missing(log_flops) == 0, "no budget's best run on fresh data has {} tokens", tokens);
    return run.params;
  }
}

/// The law's own R*, if it has one.
template <class Law>
constexpr auto decay_in(const Law& law, double /*otherwise*/) -> decltype(law.data_decay + 0.0) {
  return law.data_decay;
}
template <class Law, class Number>
constexpr double decay_in(const Law& /*law*/, Number otherwise) {
  return otherwise;
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// The lowest loss within a budget and its limits: the global optimum. docs/planning.md has its precision.
/// Under a law with harm, or tight limits, it may leave compute unspent.
template <class Law>
DATAWALL_NODISCARD constexpr Plan plan(const Law& law, const Budget& budget) {
  return detail::checked_best_plan(detail::checked_law(law), budget);
}

/// The least compute that reaches a loss within the limits. Empty if that is below reachable_loss.
template <class Law>
DATAWALL_NODISCARD constexpr std::optional<Plan> cheapest_plan(const Law& law, const Target& target) {
  const auto hooks = detail::checked_law(law);
  detail::check_target(target.loss);
  const detail::Limits limits = detail::limits_of(target);
  return detail::cheapest(hooks, limits, target.loss, detail::best_plan(hooks, limits, detail::any_budget));
}

/// The floor under the corpus and limits of a Budget or a Target, with any amount of compute.
template <class Law, class Limits>
DATAWALL_NODISCARD constexpr double reachable_loss(const Law& law, const Limits& limits) {
  return detail::checked_loss(
      detail::best_plan(detail::checked_law(law), detail::limits_of(limits), detail::any_budget).loss);
}

/// The compute past which all the rest takes less than `gain` off the loss, for a Budget or a Target's
/// limits.
template <class Law, class Limits>
DATAWALL_NODISCARD constexpr double saturation_flops(const Law& law, const Limits& limits, double gain) {
  detail::require(detail::is_count(gain), "gain must be finite and above 0, not {}", gain);
  const auto hooks = detail::checked_law(law);
  const detail::Limits allowed = detail::limits_of(limits);
  const Plan limit = detail::best_plan(hooks, allowed, detail::any_budget);
  const auto found = detail::cheapest(hooks, allowed, detail::checked_loss(limit.loss) + gain, limit);
  detail::require(found.has_value(), "a gain of {} is lost in the rounding of the loss", gain);
  return found->flops;
}

/// The fewest unique tokens, 1 or more, with which a budget reaches a loss. The budget's own are ignored.
/// Empty if it falls short even on fresh data.
template <class Law>
DATAWALL_NODISCARD constexpr std::optional<double> unique_tokens_needed(const Law& law, const Budget& budget,
                                                                        double target) {
  detail::check_target(target);
  const Plan fresh = plan(law, budget.with_unique_tokens(unlimited));
  if (fresh.loss > target) return std::nullopt;
  const auto hooks = detail::checked_law(law);
  const double most_epochs = detail::is_unlimited(budget.max_epochs) ? unlimited : budget.max_epochs;
  const double enough = detail::saturating_ratio(fresh.run.tokens, detail::lesser(most_epochs, 1));
  const double least = detail::greater(
      detail::saturating_ratio(budget.min_params * budget.min_tokens_per_param, most_epochs), 1);
  double found = enough;
  // Downwards from the fresh plan's own tokens.
  const auto after_cut = [&](double cut) {
    const double unique = detail::greater(enough * detail::exp_of(-cut), least);
    const detail::Limits limits = detail::limits_of(budget.with_unique_tokens(unique));
    const double reached = detail::best_plan(hooks, limits, budget.flops).loss;
    if (reached <= target) found = detail::lesser(found, unique);
    return reached;
  };
  detail::furthest_reaching(
      after_cut, fresh.loss, target, detail::ln(enough / least) + 1e-9,
      detail::has_solver<detail::LawOf<Law>> ? detail::rounding : 20 * detail::search_slack, 2);
  return detail::some(detail::greater(found, least));
}

/// The size and tokens that are best with every token new and no limits.
template <class Law, class C>
DATAWALL_NODISCARD constexpr Run chinchilla_optimum(const Law& law, C flops) {
  const Run run = detail::fresh_run(detail::checked_law(law),
                                    Budget{detail::widened(flops)}.with_min_tokens_per_param(0));
  return run.with_unique_tokens(run.tokens);
}

/// Whether a planner that took every token as new would repeat the corpus, given the budget's other limits.
template <class Law>
DATAWALL_NODISCARD constexpr bool is_data_constrained(const Law& law, const Budget& budget) {
  const double unique = detail::checked_corpus(budget.unique_tokens);
  return detail::fresh_run(detail::checked_law(law), budget.with_max_epochs(unlimited)).tokens > unique;
}

/// The model that the best fresh run pairs with `epochs` over a corpus: sized to D', not to D.
template <class Law, class U, class P>
DATAWALL_NODISCARD constexpr double suited_params(const Law& law, U unique, P epochs, double decay) {
  const auto hooks = detail::checked_law(law);
  const double corpus = detail::widened(unique);
  const double count = detail::widened(epochs);
  detail::require(detail::is_count(corpus), "unique_tokens must be finite and above 0, not {}", corpus);
  detail::require(detail::is_count(count), "epochs must be finite and above 0, not {}", count);
  const double useful = effective_tokens(corpus, corpus * count, decay);
  const double params = detail::paired_params(hooks, useful);
  detail::require(detail::is_count(params), "the law sizes that model outside 1e-50 to 1e50 parameters");
  return params;
}

/// With the law's own data_decay if it has one, else the default.
template <class Law, class U, class P>
DATAWALL_NODISCARD constexpr double suited_params(const Law& law, U unique, P epochs) {
  return suited_params(law, unique, epochs, detail::decay_in(law, default_decay));
}

/// The budget whose Chinchilla optimum is exactly one epoch. Larger ones are data-constrained.
template <class Law, class U>
DATAWALL_NODISCARD constexpr double data_constrained_flops(const Law& law, U unique) {
  const double corpus = detail::checked_corpus(detail::widened(unique));
  return detail::is_unlimited(corpus) ? unlimited : training_flops(suited_params(law, corpus, 1), corpus);
}

DATAWALL_END
