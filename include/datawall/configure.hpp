// From a budget to a model that can be launched and a whole number of steps, at the true cost of a token.
// All of it is constexpr.
#pragma once

#include "configure/job.hpp"
#include "plan.hpp"

namespace datawall {

/// Its run has the model's law_params, and its flops are at true cost. Less than a step is not `unspent`.
struct Config : Plan {
  Transformer model{};
  std::int64_t steps{};
};

}  // namespace datawall

DATAWALL_BEGIN

/// The highest loss of `model` under the laws. With experts, the harm of repetition is that of all their
/// weights.
template <class Laws, class U, class D>
DATAWALL_NODISCARD constexpr double loss(const Laws& laws, const Transformer& model, U unique, D tokens) {
  const Run run{law_params(model), detail::widened(unique), detail::widened(tokens)};
  const Run all = run.with_params(law_params(model.with_active_experts(model.experts)));
  return detail::highest(laws, [&](const auto& law) {
    return loss(law, run) + (all.params > run.params ? overfitting(law, all) - overfitting(law, run) : 0);
  });
}

/// safe_plan at the true cost of a token, as a model that looks like `family` and a whole number of steps.
template <class Laws>
DATAWALL_NODISCARD constexpr Config configure(const Laws& laws, const Budget& budget,
                                              const Transformer& family, const Launch& launch,
                                              double tolerance = detail::unstated) {
  using namespace detail;
  check_tolerance(tolerance);
  const double step = real(launch.tokens_per_step);
  require(is_within(step, 1, most_whole), "tokens_per_step must be a whole number from 1 to 1e15, not {}",
          step);
  const Limits limits = checked_limits(budget);
  const Job job(checked_laws(laws), family, launch, limits, budget.flops);
  const double fewest = job.least_steps(job.smallest);
  require(job.smallest.flops > 0, "no shape of the family meets min_params within 1e15 parameters");
  require(job.smallest.total <= job.cap,
          "no shape of the family meets the limits: max_params is {}, but with its vocabulary, "
          "tensor_parallel, pipeline_stages and min_params the smallest has {} parameters in all",
          job.cap, job.smallest.total);
  require(job.fits(job.smallest),
          "no shape of the family meets flops and max_epochs: with its vocabulary, tensor_parallel, "
          "pipeline_stages, tokens_per_step and min_params, the least is {} parameters, {} tokens, {} flops",
          job.smallest.total, fewest * step, job.cost(job.smallest, fewest));

  const Hedge hedge(job.priced, job.priced_limits, budget.flops);
  const Safest safest = hedge.safest(tolerance, unit_of(laws));
  const Choice best = safest.best.run;
  Trial chosen = job.nearest(hedge.regret().offsets, best, 0);
  // Real shapes fall a little short of the plan, so the tolerance counts from the best of them.
  const double given_up =
      greater(safest.target, hedge.regret().at(safest.run, limits.unique)) - safest.best.value;
  const double target = chosen.value + given_up;
  // The members beside the cheapest plan may just miss the target, and then those nearer the best are tried.
  for (const double share : {0.0, 0.25, 1.0}) {
    if (given_up < 1e-9 * target) break;
    const double price = safest.run.params * power(best.params / safest.run.params, share);
    chosen = job.nearest(hedge.regret().offsets, {price, (share < 1 ? safest.run : best).tokens}, target);
    if (chosen.value <= target) break;
  }

  const Choice run{chosen.member.for_laws, chosen.steps * step};
  Plan planned = plan_of(limits, 0, run, loss(job.laws, chosen.member.model, limits.unique, run.tokens));
  planned.flops = chosen.flops;
  if (budget.flops - chosen.flops >= greater(chosen.member.flops * step, 1e-12 * budget.flops))
    planned.unspent_flops = budget.flops - chosen.flops;
  return {planned, chosen.member.model, static_cast<std::int64_t>(chosen.steps)};
}

/// With neither tensor nor pipeline parallelism.
template <class Laws, class T>
DATAWALL_NODISCARD constexpr Config configure(const Laws& laws, const Budget& budget,
                                              const Transformer& family, T tokens_per_step,
                                              double tolerance = detail::unstated) {
  return configure(laws, budget, family, Launch{}.with_tokens_per_step(tokens_per_step), tolerance);
}

/// plan(law, budget) at the true cost of a token, over the sizes that the family has.
template <class Law>
DATAWALL_NODISCARD constexpr Plan plan(const Law& law, const Budget& budget, const Transformer& family) {
  return configure(detail::as_law(law), budget, family, 1, 0);
}

/// safe_plan(laws, budget, tolerance), likewise.
template <class Laws>
DATAWALL_NODISCARD constexpr Plan safe_plan(const Laws& laws, const Budget& budget, const Transformer& family,
                                            double tolerance = detail::unstated) {
  return configure(laws, budget, family, 1, tolerance);
}

/// The share of its compute, from 0 to 1, that training `model` on `tokens` wastes. It is held against the
/// cheapest run of its family, within the budget's limits, whose loss is as low under each of the laws.
template <class Laws, class D>
DATAWALL_NODISCARD constexpr double wasted_share(const Laws& laws, const Budget& budget,
                                                 const Transformer& model, D tokens) {
  using namespace detail;
  const Limits limits = limits_of(budget);
  const Counts own = checked_counts(model);
  const Run run = checked(Run{own.for_laws, limits.unique, widened(tokens)});
  const double flops = own.flops * run.tokens + own.flops * limits.served();
  const Job job(checked_laws(laws), model, Launch{1}, limits, flops);
  if (!job.fits(job.smallest)) return 0;
  // Each law's regret is against its own loss for this run.
  const auto exact = priced_between(job.laws, own, own);
  const auto reached = [&](std::size_t k) {
    return alone(exact[k]).at(Choice{own.flops / 6, run.tokens}, limits.unique);
  };
  const double target = reached(0);
  auto offsets = one_each<double>(exact);
  for (std::size_t k = 1; k < offsets.size(); ++k) offsets[k] = reached(k) - target;
  const Regret<typename decltype(job)::Law> regret{job.priced.data(), offsets.data(), offsets.size()};
  const Search search(regret, job.priced_limits, flops);
  const Valleys valleys = search.valleys(0, target);
  const Valley plan =
      cheapest_run(regret, job.priced_limits, valleys, greater(target, valleys.items[0].value));
  const Trial cheapest = job.nearest(offsets.data(), plan.run, target);
  return cheapest.value <= target ? 1 - cheapest.flops / flops : 0;
}

DATAWALL_END
