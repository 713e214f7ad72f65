// The run to act on when any of several laws may be the true one.
#pragma once

#include "plans.hpp"

namespace datawall {

/// In nats.
inline constexpr double default_tolerance = 0.01;

}  // namespace datawall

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
      : laws_(laws), limits_(limits), flops_(flops), offsets_(one_each<double>(laws)) {
    for (std::size_t k = 0; k < laws.size() && laws.size() > 1; ++k) {
      const Hooks<Law> hooks(laws[k]);
      const double loss = checked_plan(hooks, best_plan(hooks, limits, flops), k).loss;
      if (k == 0) first_loss_ = loss;
      offsets_[k] = loss - first_loss_;
    }
  }

  /// Its values are the worst regret, plus the first law's best loss.
  constexpr Regret<Law> regret() const { return {laws_.data(), offsets_.data(), laws_.size()}; }

  /// The cheapest run within `tolerance` of the least worst regret. With none stated it is also steady.
  constexpr Safest safest(double tolerance, double unit) const {
    const Regret<Law> worst = regret();
    if constexpr (has_solver<Law>) {
      if (laws_.size() == 1) {
        const Hooks<Law> hooks(laws_[0]);
        const Plan plan = checked_plan(hooks, best_plan(hooks, limits_, flops_));
        const Valley best{{plan.run.params, plan.run.tokens}, plan.loss};
        const double target = best.value + tolerance_for(tolerance, unit, cost_of_repeats(best.run));
        const Run run = cheapest_below(hooks, limits_, target, plan).run;
        return {{run.params, run.tokens}, best, target};
      }
    }
    const auto tie_above = [&](double lowest) {
      return is_same(tolerance, unstated) && laws_.size() > 1 ? tie_share * (lowest - first_loss_) : 0;
    };
    const Valleys valleys = Search<Law>(worst, limits_, flops_).valleys([&](double lowest) {
      return lowest + greater(tie_above(lowest), tolerance_for(tolerance, unit, unlimited));
    });
    const Valley best = valleys.items[0];
    const double given_up = tolerance_for(tolerance, unit, cost_of_repeats(best.run));
    const double tie = tie_above(best.value);
    const bool is_tied = tie > given_up && valleys.count > 1 && valleys.items[1].value < best.value + tie;
    const Choice run = is_tied ? between(valleys, tie, given_up)
                               : cheapest_run(worst, limits_, valleys, best.value + given_up).run;
    return {trimmed_to_limits(limits_, flops_, run), best, best.value + given_up};
  }

 private:
  /// Valleys tie if their regrets differ by less than this share.
  static constexpr double tie_share = 0.15;

  constexpr double cost_of_repeats(const Choice& run) const {
    double most = 0;
    for (const Law& law : laws_) {
      const Hooks<Law> hooks(law);
      most = greater(most, hooks.loss(run.params, limits_.unique, run.tokens) -
                               hooks.loss(run.params, run.tokens, run.tokens));
    }
    return most;
  }

  /// Jumping to the lowest of valleys that tie would change the plan all at once. So each pulls the size
  /// towards its own plan's, with a weight that falls to 0 as it drops out of the tie.
  constexpr Choice between(const Valleys& valleys, double tie, double tolerance) const {
    const Regret<Law> worst = regret();
    double weights = 0, log_size = 0;
    for (const Valley& valley : valleys) {
      const double weight = 1 - (valley.value - valleys.items[0].value) / tie;
      if (weight <= 0) break;
      log_size += weight *
                  ln(cheapest_run(worst, limits_, {{valley}, 1}, valley.value + tolerance, false).run.params);
      weights += weight;
    }
    Limits fixed = limits_;
    fixed.least_params = fixed.most_params =
        clamped(exp_of(log_size / weights), limits_.least_params, limits_.most_params);
    const Valleys lengths =
        Search<Law>(worst, fixed, flops_).valleys([&](double lowest) { return lowest + tolerance; });
    return cheapest_run(worst, fixed, lengths,
                        greater(lengths.items[0].value + tolerance / 2, valleys.items[0].value + tolerance))
        .run;
  }

  const Laws& laws_;
  Limits limits_;
  double flops_, first_loss_ = 0;
  OneEach<double, Laws> offsets_;
};

DATAWALL_END_DETAIL
