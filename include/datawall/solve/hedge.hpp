// The run to act on when any of several laws may be the true one.
#pragma once

#include "plans.hpp"

DATAWALL_BEGIN_DETAIL

/// A tolerance that the caller left to the library.
inline constexpr double unstated = -unlimited;

constexpr void check_tolerance(double tolerance) {
  require(is_zero_or_count(tolerance) || is_same(tolerance, unstated),
          "tolerance must be finite and 0 or more, not {}", tolerance);
}

/// Unless it is stated, a plan gives up no more than repetition costs, so on fresh data it spends its budget.
constexpr double tolerance_for(double tolerance, double unit, double cost_of_repeats) {
  return is_same(tolerance, unstated) ? clamped(cost_of_repeats, 0, default_tolerance * unit) : tolerance;
}

/// `best` has the least worst regret, and `target` is that plus the tolerance.
struct Safest {
  Choice run;
  Valley best;
  double target;
};

/// `Laws` is an array or a vector of checked laws, which must outlive it.
template <class Laws>
class Hedge {
 public:
  using Law = typename Laws::value_type;

  constexpr Hedge(const Laws& laws, const Limits& limits, double flops)
      : bests(one_each<Valley>(laws)), laws_(laws), limits_(limits), flops_(flops) {
    for (std::size_t k = 0; k < laws.size() && (laws.size() > 1 || has_solver<Law>); ++k) {
      const Hooks<Law> hooks(laws[k]);
      const Plan plan = checked_plan(hooks, best_plan(hooks, limits, flops), laws.size() > 1 ? k : no_index);
      bests[k] = {{plan.run.params, plan.run.tokens}, plan.loss};
      offsets_[k] = plan.loss - bests[0].value;
    }
  }

  /// Each law's own best run. A single law has one only if it has a solver.
  OneEach<Valley, Laws> bests;

  /// Its values are the worst regret, plus the first law's best loss.
  constexpr Regret<Law> regret() const { return {laws_.data(), offsets_.data(), laws_.size()}; }

  /// A law's own best run may lie in a valley that is too narrow for the grid.
  constexpr Valleys valleys(double tolerance) const {
    const Search<Law> search(regret(), limits_, flops_);
    Valleys found = search.valleys(tolerance);
    for (std::size_t k = 0; k < laws_.size() && laws_.size() > 1; ++k)
      if (regret().at(bests[k].run, limits_.unique) < found.items[0].value)
        found.add(search.from(bests[k].run));
    return found;
  }

  /// The cheapest run within `tolerance` of the least worst regret. With none stated it is also steady.
  constexpr Safest safest(double tolerance, double unit) const {
    const bool solved = has_solver<Law> && laws_.size() == 1;
    const auto floors = solved ? Valleys{{bests[0]}, 1} : valleys(tolerance_for(tolerance, unit, unlimited));
    const Valley best = floors.items[0];
    const double given_up = tolerance_for(tolerance, unit, cost_of_repeats(best.run));
    const double target = best.value + given_up;
    if constexpr (has_solver<Law>) {
      if (solved) {
        const Plan known = plan_of(limits_, flops_, best.run, best.value);
        const Run run = cheapest_below(Hooks<Law>(laws_[0]), limits_, target, known).run;
        return {{run.params, run.tokens}, best, target};
      }
    }
    const double doubt = is_same(tolerance, unstated) && laws_.size() > 1 ? doubt_in(best, unit) : 0;
    Choice run = doubt < 1 ? cheapest_run(regret(), limits_, floors, target).run : best.run;
    if (doubt > 0) {
      const double largest = nearest_allowed(limits_, flops_ / 6, least_count).params * (1 - 1e-9);
      const double size = run.params * power(middle_size(best) / run.params, doubt);
      Limits fixed = limits_;
      fixed.least_params = fixed.most_params = clamped(size, limits_.least_params, largest);
      const Valleys lengths = Search<Law>(regret(), fixed, flops_).valleys(given_up);
      const double reachable = greater(lengths.items[0].value + doubt * given_up, target);
      run = cheapest_run(regret(), fixed, lengths, reachable).run;
    }
    return {trimmed_to_limits(limits_, flops_, run), best, target};
  }

 private:
  constexpr double cost_of_repeats(const Choice& run) const {
    double most = 0;
    for (const Law& law : laws_) {
      const Hooks<Law> hooks(law);
      most = greater(most, hooks.loss(run.params, limits_.unique, run.tokens) -
                               hooks.loss(run.params, run.tokens, run.tokens));
    }
    return most;
  }

  /// From 0 to 1: how far the best run's size is an accident, which a little more data could undo. Valleys
  /// tie where the laws disagree by 0.16 to 0.26 nats or more, or by half of that after many epochs.
  constexpr double doubt_in(const Valley& best, double unit) const {
    const double weight = clamped(best.run.tokens / limits_.unique / 30, 1, 2.2);
    return clamped((weight * (best.value - bests[0].value) / unit - 0.16) / 0.1, 0, 1);
  }

  /// Of the runs with under three times the least worst regret. Those past 20,000 epochs would weigh nothing.
  constexpr double middle_size(const Valley& best) const {
    Limits upto = limits_;
    upto.most_tokens = clamped(saturating_product(2e4, upto.unique), best.run.tokens, upto.most_tokens);
    const Region region(upto, flops_, false);
    Grid grid(region, false, laws_.size());
    return exp_of(grid.centre(regret(), 3 * best.value - 2 * bests[0].value, ln(best.run.params)));
  }

  const Laws& laws_;
  Limits limits_;
  double flops_;
  OneEach<double, Laws> offsets_ = one_each<double>(laws_);
};

DATAWALL_END_DETAIL
