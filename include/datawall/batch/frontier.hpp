// Plans for many budgets at once. batch.hpp includes it.
#pragma once

#include "../detail/driver.hpp"
#include "../plan.hpp"

DATAWALL_BEGIN_DETAIL

/// Fills up to `chunk` plans. Vectors find the balance points and the losses; the limits are applied singly.
template <class Form>
void plan_chunk(const Form& form, const Limits& limits, const double* flops, Span<Plan> plans,
                std::size_t first) {
  double params[chunk];
  double tokens[chunk] = {};
  double losses[chunk];
  if constexpr (!std::is_same_v<Form, OverfitForm<double>>) {
    const Kernel<BalanceSweep> kernel = kernel_for<BalanceSweep>();
    if (kernel.run != nullptr && plans.length > 3) {
      double products[chunk];
      const std::size_t padded = (plans.length + kernel.block - 1) / kernel.block * kernel.block;
      for (std::size_t i = 0; i < padded; ++i) products[i] = flops[i < plans.length ? i : 0] / 6;
      kernel.run({balance_of(form, limits), products, tokens, padded});
    }
  }
  for (std::size_t i = 0; i < plans.length; ++i) {
    const double product = flops[i] / 6;
    const Choice best = is_count(tokens[i]) ? nearest_allowed(limits, product, tokens[i])
                                            : best_choice(form, limits, product);
    const Choice run = settled(limits, flops[i], best);
    params[i] = run.params;
    tokens[i] = run.tokens;
  }
  const std::size_t done = Vectorised<Form, double>(form).run(
      {{params, 0}, {nullptr, limits.unique}, {tokens, 0}}, losses, plans.length);
  for (std::size_t i = 0; i < plans.length; ++i) {
    const double loss = i < done ? losses[i] : scalar::evaluate(form, params[i], limits.unique, tokens[i]);
    plans[i] = checked_plan(form, plan_of(limits, flops[i], {params[i], tokens[i]}, loss), first + i);
  }
}

DATAWALL_END_DETAIL

DATAWALL_BEGIN
namespace batch {

/// plan(law, budget) for each of `flops` in place of the budget's own, into a range of Plan.
template <class Law, class C, class Out>
void frontier(const Law& law, const Budget& budget, const C& flops, Out&& out) {
  const auto from = detail::input_of(flops);
  const Span<Plan> to = detail::span_of(out);
  detail::require(from.length == to.length, "flops has length {}, but out has length {}",
                  static_cast<double>(from.length), static_cast<double>(to.length));
  const auto form = detail::form_of(law);
  const detail::Limits limits = detail::limits_of(budget);
  for (std::size_t i = 0; i < from.length; ++i) detail::check_affordable(limits, detail::widened(from[i]), i);
  for (std::size_t first = 0; first < to.length; first += detail::chunk) {
    const std::size_t count = to.length - first < detail::chunk ? to.length - first : detail::chunk;
    double converted[detail::chunk];
    detail::plan_chunk(form, limits, detail::operand(from, first, count, converted).data,
                       Span{to.pointer + first, count}, first);
  }
}

}  // namespace batch
DATAWALL_END
