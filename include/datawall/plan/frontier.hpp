// Plans for many budgets at once.
#pragma once

#include "../simd/driver.hpp"
#include "../solve/plans.hpp"

DATAWALL_BEGIN_DETAIL

inline constexpr std::size_t chunk = 256;

/// Fills up to `chunk` plans. Vectors find the balance points and the losses; the limits are applied singly.
template <class Law, class Budgets>
void plan_chunk(const Hooks<Law>& hooks, const Limits& limits, Budgets budgets, Span<Plan> plans,
                std::size_t first) {
  double flops[chunk], params[chunk], tokens[chunk] = {}, losses[chunk];
  for (std::size_t i = 0; i < plans.length; ++i) flops[i] = widened(budgets[first + i]);
  if constexpr (has_balance<Law>) {
    const Kernel<BalanceSweep> kernel = kernel_for<BalanceSweep>();
    if (kernel.run != nullptr && plans.length > 3) {
      double products[chunk];
      const std::size_t padded = (plans.length + kernel.block - 1) / kernel.block * kernel.block;
      for (std::size_t i = 0; i < padded; ++i) products[i] = flops[i < plans.length ? i : 0] / 6;
      kernel.run({balance_of(hooks, limits), products, tokens, padded});
    }
  }
  for (std::size_t i = 0; i < plans.length; ++i) {
    const double product = flops[i] / 6;
    const Choice best =
        is_count(tokens[i]) ? nearest_allowed(limits, product, tokens[i]) : best_run(hooks, limits, product);
    const Choice run = trimmed_to_limits(limits, flops[i], best);
    params[i] = run.params;
    tokens[i] = run.tokens;
  }
  const auto singly = [&](std::size_t i, std::size_t end) {
    for (; i < end; ++i) losses[i] = hooks.loss(params[i], limits.unique, tokens[i]);
  };
  Vectorised<Hooks<Law>, double>(hooks).run(Span{losses, plans.length}, singly,
                                            Span<const double>{params, plans.length}, limits.unique,
                                            Span<const double>{tokens, plans.length});
  for (std::size_t i = 0; i < plans.length; ++i)
    plans[i] = checked_plan(hooks, plan_of(limits, flops[i], {params[i], tokens[i]}, losses[i]), first + i);
}

DATAWALL_END_DETAIL
