// The best run for a budget or a target, under any of the three laws. All of it is constexpr.
#pragma once

#include "advice.hpp"
#include "detail/overfit_solver.hpp"

/// The corpus and the limits that a Budget and a Target share.
#define DATAWALL_LIMITS(Type)                                                                \
  double unique_tokens{};                                                                    \
  double max_epochs = unlimited;                                                             \
  double max_params = unlimited;                                                             \
  double min_params = 0;           /* equal to max_params for a fixed size */                \
  double inference_tokens = 0;     /* to be served; each costs 2N of the budget */           \
  double min_tokens_per_param = 1; /* without it, the overfit law can advise absurd sizes */ \
  DATAWALL_SETTER(Type, unique_tokens)                                                       \
  DATAWALL_SETTER(Type, max_epochs)                                                          \
  DATAWALL_SETTER(Type, max_params)                                                          \
  DATAWALL_SETTER(Type, min_params)                                                          \
  DATAWALL_SETTER(Type, inference_tokens)                                                    \
  DATAWALL_SETTER(Type, min_tokens_per_param)

namespace datawall {

/// The most compute to spend.
struct Budget {
  double flops{};
  DATAWALL_SETTER(Budget, flops)
  DATAWALL_LIMITS(Budget)
};

/// The loss to reach.
struct Target {
  double loss{};
  DATAWALL_SETTER(Target, loss)
  DATAWALL_LIMITS(Target)
};

struct Plan {
  Run run{};
  double loss{};
  double flops{};          ///< spent, inference included
  double unspent_flops{};  ///< what the law or the limits find no use for
  double epochs{};
};

}  // namespace datawall
#undef DATAWALL_LIMITS

DATAWALL_BEGIN_DETAIL

constexpr Plan plan_of(const Limits& limits, double flops, const Choice& run, double loss) {
  const double spent = limits.flops(run);
  const double unspent = flops - spent > 1e-12 * flops ? flops - spent : 0;
  return {{run.params, limits.unique, run.tokens},
          loss,
          spent,
          unspent,
          saturating_ratio(run.tokens, limits.unique)};
}

template <class Form>
constexpr Plan best_plan(const Form& form, const Limits& limits, double flops) {
  const Choice run = settled(limits, flops, best_choice(form, limits, flops / 6));
  return plan_of(limits, flops, run, scalar::evaluate(form, run.params, limits.unique, run.tokens));
}

/// Whether only the library's own range stops the run.
constexpr bool is_unbounded(const Run& run) {
  return !is_within(run.params, 2 * least_count, most_count / 2) ||
         !is_within(run.tokens, 2 * least_count, most_count / 2);
}

template <class Form>
constexpr Plan checked_plan(const Form& form, const Plan& plan, std::size_t index = no_index) {
  require_at(index, !is_unbounded(plan.run),
             "the best run is outside 1e-50 to 1e50: {} parameters, {} tokens", plan.run.params,
             plan.run.tokens);
  if constexpr (std::is_same_v<Form, DecayForm<double>>) {
    check_support(form, lesser(plan.run.unique_tokens, plan.run.tokens), index);
  }
  checked_loss(plan.loss, index);
  return plan;
}

/// More than any run within the range of counts can cost.
inline constexpr double any_budget = 1e102;

/// Above 0 while `loss` misses the target. It is near linear in the logarithm of compute or data: far from
/// the floor, where the loss falls as a power, and close to it, where the loss is a parabola.
constexpr double shortfall(double loss, double target, double floor) {
  if (loss <= target && loss >= target * (1 - rounding)) return 0;
  const auto height = [&](double x) {
    return ln(1 + power(clamped((x - floor) / (0.01 * target), 1e-40, 1e200), 0.5));
  };
  const double miss = magnitude(height(loss) - height(target));
  return greater(miss, 1e-20) * (loss > target ? 1 : -1);
}

constexpr void check_target(double loss) {
  require(is_count(loss), "the target loss must be finite and above 0, not {}", loss);
}

template <class Form>
constexpr std::optional<Plan> cheapest(const Form& form, const Chinchilla& base, const Limits& limits,
                                       double target) {
  const Plan limit = best_plan(form, limits, any_budget);
  // A floor that runs only tend to is out of reach, though doubles round to it.
  if (target < limit.loss * (is_unbounded(limit.run) ? 1 + 4 * rounding : 1)) return std::nullopt;
  // Each term of Chinchilla's must be under the target alone, and no law predicts less.
  const double room = greater(target - base.E, DBL_EPSILON * target);
  const double log_bound = ln(base.A / room) / base.alpha + ln(base.B / room) / base.beta;
  const double least = greater(limits.least_flops(), exp_of(log_bound));
  const auto plan_at = [&](double log_flops) {
    return log_flops >= ln(limit.flops) ? limit : best_plan(form, limits, greater(exp_of(log_flops), least));
  };
  const auto missing = [&](double log_flops) {
    return shortfall(plan_at(log_flops).loss, target, limit.loss);
  };
  Plan found = plan_at(first_reaching(missing, ln(least) - 1e-9, ln(limit.flops)));
  found.unspent_flops = 0;
  return some(checked_plan(form, found));
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// The lowest loss within a budget and its limits: the global optimum, to 1e-9 in N and D.
/// Under the overfit law, or tight limits, it may leave compute unspent.
template <class Law>
DATAWALL_NODISCARD constexpr Plan plan(const Law& law, const Budget& budget) {
  const auto form = detail::form_of(law);
  detail::check_flops(budget.flops);
  const detail::Limits limits = detail::limits_of(budget);
  detail::check_affordable(limits, budget.flops);
  return detail::checked_plan(form, detail::best_plan(form, limits, budget.flops));
}

/// The least compute that reaches a loss within the limits. Empty if that is below reachable_loss.
template <class Law>
DATAWALL_NODISCARD constexpr std::optional<Plan> cheapest_plan(const Law& law, const Target& target) {
  const auto form = detail::form_of(law);
  detail::check_target(target.loss);
  return detail::cheapest(form, detail::base_of(law), detail::limits_of(target), target.loss);
}

/// The floor under the corpus and limits of a Budget or a Target, with any amount of compute.
template <class Law, class Limits>
DATAWALL_NODISCARD constexpr double reachable_loss(const Law& law, const Limits& limits) {
  return detail::checked_loss(
      detail::best_plan(detail::form_of(law), detail::limits_of(limits), detail::any_budget).loss);
}

/// The compute past which all the rest takes less than `gain` off the loss, for a Budget or a Target's
/// limits.
template <class Law, class Limits>
DATAWALL_NODISCARD constexpr double saturation_flops(const Law& law, const Limits& limits, double gain) {
  detail::require(detail::is_count(gain), "gain must be finite and above 0, not {}", gain);
  const auto found = detail::cheapest(detail::form_of(law), detail::base_of(law), detail::limits_of(limits),
                                      reachable_loss(law, limits) + gain);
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
  const auto form = detail::form_of(law);
  const double most_epochs = detail::is_unlimited(budget.max_epochs) ? unlimited : budget.max_epochs;
  const double enough = detail::saturating_ratio(fresh.run.tokens, detail::lesser(most_epochs, 1));
  const double least = detail::greater(
      detail::saturating_ratio(budget.min_params * budget.min_tokens_per_param, most_epochs), 1);
  const auto unique_at = [&](double log_unique) {
    return detail::greater(detail::exp_of(log_unique), least);
  };
  const auto missing = [&](double log_unique) {
    const auto limits = detail::limits_of(budget.with_unique_tokens(unique_at(log_unique)));
    return detail::shortfall(detail::best_plan(form, limits, budget.flops).loss, target, fresh.loss);
  };
  return detail::some(
      unique_at(detail::first_reaching(missing, detail::ln(least) - 1e-9, detail::ln(enough))));
}

/// The size and tokens that the law's Chinchilla part prefers, with every token new and no limits.
template <class Law, class C>
DATAWALL_NODISCARD constexpr Run chinchilla_optimum(const Law& law, C flops) {
  const Run run =
      plan(detail::base_of(law), Budget{detail::widened(flops), unlimited}.with_min_tokens_per_param(0)).run;
  return run.with_unique_tokens(run.tokens);
}

/// Whether a planner that took every token as new would repeat the corpus, given the budget's other limits.
template <class Law>
DATAWALL_NODISCARD constexpr bool is_data_constrained(const Law& law, const Budget& budget) {
  const double unique = detail::checked_corpus(budget.unique_tokens);
  return plan(detail::base_of(law), budget.with_max_epochs(unlimited)).run.tokens > unique;
}

/// The model that the law's Chinchilla part pairs with `epochs` over a corpus: sized to D', not to D.
template <class Law, class U, class P>
DATAWALL_NODISCARD constexpr double suited_params(const Law& law, U unique, P epochs, double decay) {
  static_cast<void>(detail::form_of(law));
  const double corpus = detail::widened(unique);
  const double count = detail::widened(epochs);
  detail::require(detail::is_count(corpus), "unique_tokens must be finite and above 0, not {}", corpus);
  detail::require(detail::is_count(count), "epochs must be finite and above 0, not {}", count);
  const double useful = effective_tokens(corpus, corpus * count, decay);
  const double params = detail::scalar::supported_params(detail::support_of(detail::base_of(law)), useful);
  detail::require(detail::is_count(params), "the law sizes that model outside 1e-50 to 1e50 parameters");
  return params;
}

/// With a decay law's own decay, or the default for the other laws.
template <class Law, class U, class P>
DATAWALL_NODISCARD constexpr double suited_params(const Law& law, U unique, P epochs) {
  if constexpr (std::is_same_v<Law, DecayLaw>) {
    return suited_params(law, unique, epochs, law.data_decay);
  } else {
    return suited_params(law, unique, epochs, default_decay);
  }
}

/// The budget whose Chinchilla optimum is exactly one epoch. Larger ones are data-constrained.
template <class Law, class U>
DATAWALL_NODISCARD constexpr double data_constrained_flops(const Law& law, U unique) {
  const double corpus = detail::checked_corpus(detail::widened(unique));
  return detail::is_unlimited(corpus) ? unlimited : training_flops(suited_params(law, corpus, 1), corpus);
}

DATAWALL_END
