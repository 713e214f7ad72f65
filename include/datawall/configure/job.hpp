// From a plan of any size and length to a member of the family and a whole number of steps.
#pragma once

#include "../solve/hedge.hpp"
#include "ladder.hpp"
#include "priced.hpp"

DATAWALL_BEGIN_DETAIL

/// A model and its steps. `value` is what the search minimises: the loss, or the worst regret.
struct Trial {
  Member member{};
  double steps = 0, flops = unlimited, value = unlimited;
};

/// A family under a budget. Plan with `priced` and `priced_limits`, as if any size could be had, and then
/// give that plan to `nearest`.
template <class Laws>
struct Job {
  using Law = Priced<typename Laws::value_type>;
  Laws laws;
  Ladder ladder;
  Limits limits;
  double flops, step;
  double cap = limits.most_params;  ///< on every parameter, where `limits` are on N
  Member smallest{};
  OneEach<Law, Laws> priced{};
  Limits priced_limits = limits;

  constexpr Job(Laws checked, const Transformer& family, const Launch& launch, const Limits& allowed,
                double budget)
      : laws(std::move(checked)),
        ladder(family, launch),
        limits(allowed),
        flops(budget),
        step(real(launch.tokens_per_step)) {
    // A fixed size becomes the N of the nearest member, if one is within a factor of 2.
    const double least = limits.least_params;
    const auto ends = ladder.around(0, least, 0, [](const Counts&) { return true; });
    const auto miss = [&](const Member& end) { return end.flops > 0 ? mismatch(end.for_laws, least) : 1; };
    const bool is_fixed = least == limits.most_params && lesser(miss(ends[0]), miss(ends[1])) < 1;
    smallest = ends[is_fixed && miss(ends[0]) < miss(ends[1]) ? 0 : 1];
    if (is_fixed) limits.least_params = limits.most_params = smallest.for_laws, cap = unlimited;
    if (!fits(smallest)) return;

    const Member largest = around(2 * most_whole, 0)[0];
    // Fit the price around a guess at the answer: 20 tokens a parameter, or half the corpus if that is less.
    // Where the corpus decides, limits on N matter more than cost, and an unbent fit keeps them exact.
    const double on_fresh_data = nearest_allowed(limits, flops / 6, power(flops * 20 / 6, 0.5)).params;
    const double size =
        clamped(lesser(on_fresh_data, limits.unique / 2), smallest.for_laws, largest.for_laws);
    const Member lower = size < 3 * smallest.for_laws ? smallest : around(size / 3, 1)[0];
    const Member upper = 3 * size > largest.for_laws ? largest : around(3 * size, 1)[1];
    priced = priced_between(laws, lower, upper, lesser(size / on_fresh_data, 1));
    const auto price_of = [&](double n) { return power(n / priced[0].scale, 1 / priced[0].exponent); };
    const double ratio = limits.tokens_per_param * size / price_of(size);
    // The fit must not rule out the smallest member's shortest run.
    const double low = lesser(smallest.flops / 6, least_steps(smallest) * step / (ratio + least_count));
    priced_limits.least_params = lesser(low, price_of(smallest.for_laws)) * (1 - 1e-12);
    priced_limits.most_params = price_of(largest.for_laws);
    priced_limits.tokens_per_param = ratio, priced_limits.fewest_tokens = step;
  }

  /// Of the members on each side of a plan's price, the cheaper that reaches `target`, or else the better.
  /// Trying more would gain a little loss, but the size would then jump as the budget changes.
  constexpr Trial nearest(const double* offsets, const Choice& plan, double target) const {
    Trial best;
    for (const Member& member : around(priced[0].scale * power(plan.params, priced[0].exponent), 0.05)) {
      const Trial trial = member.flops > 0 ? trained(offsets, member, plan.tokens, target) : Trial{};
      const bool both_reach = greater(trial.value, best.value) <= target;
      if (both_reach ? trial.flops < best.flops : trial.value < best.value) best = trial;
    }
    return best;
  }

  /// The fewest steps that reach `target`, or else the best, in the valley of the loss that `tokens` is in.
  constexpr Trial trained(const double* offsets, const Member& member, double tokens, double target) const {
    const auto exact = priced_between(laws, member, member);
    const Regret<Law> regret{exact.data(), offsets, exact.size()};
    const double price = member.flops / 6, least = least_steps(member), most = most_steps(member);
    const auto value_at = [&](double steps) { return regret.at(Choice{price, steps * step}, limits.unique); };
    const Limits lengths{limits.unique, most * step, price, price, 0, 0, least * step};
    const Valley floor = Search<Law>(regret, lengths, any_budget).from({price, tokens});
    double steps = clamped(floor.run.tokens / step, least, most);
    const auto after_cut = [&](double cut) { return value_at(steps * exp_of(-cut)); };
    if (floor.value < target)
      steps *= exp_of(-furthest_reaching(after_cut, floor.value, target, ln(steps / least)));
    steps = clamped(rounded_down(steps * (1 + 1e-12)), least, most);
    if (steps < most && value_at(steps) > greater(target, value_at(steps + 1))) ++steps;
    return {member, steps, cost(member, steps), value_at(steps)};
  }

  constexpr double cost(const Counts& counts, double steps) const {
    return counts.flops * (steps * step) + counts.flops * limits.served();
  }

  constexpr bool allows(const Counts& counts, double steps) const {
    return steps <= most_whole && steps * step <= limits.most_tokens && cost(counts, steps) <= flops;
  }

  constexpr bool fits(const Counts& counts) const {
    return counts.flops > 0 && counts.total <= cap && counts.for_laws <= limits.most_params &&
           allows(counts, least_steps(counts));
  }

  constexpr std::array<Member, 2> around(double size, double strictness) const {
    return ladder.around(limits.least_params, greater(size, smallest.for_laws), strictness,
                         [this](const Counts& counts) { return fits(counts); });
  }

  constexpr double least_steps(const Counts& counts) const {
    const double fewest = limits.tokens_per_param * counts.for_laws;
    const double steps = rounded_up(clamped(fewest / step, 1, 2 * most_whole));
    return steps * step < fewest ? steps + 1 : steps;
  }

  /// For a model that fits. It starts a step too high and comes down, so rounding cannot break a limit.
  constexpr double most_steps(const Counts& counts) const {
    const double tokens = lesser(limits.most_tokens, flops / counts.flops - limits.served());
    double steps = rounded_down(clamped(tokens / step, 0, most_whole)) + 1;
    for (double cut = 1; steps > 0 && !allows(counts, steps); cut *= 1.4) steps -= rounded_down(cut);
    return greater(steps, least_steps(counts));
  }
};

DATAWALL_END_DETAIL
