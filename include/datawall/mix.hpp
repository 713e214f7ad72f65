// Several data sources in one run: its size, its tokens and their weights, chosen together. mix/weights.hpp
// has the calls that need no law. All of it is constexpr over std::array, and the same code serves
// std::vector.
#pragma once

#include "mix/search.hpp"

namespace datawall {

/// The run's unique tokens and `epochs` are over all the sources. `mix.epochs` has each one's own.
template <class Values>
struct MixPlan : Plan {
  Mix<Values> mix{};
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

/// The runs that a budget and the sources allow. It brings each source under the budget's max_epochs.
template <class Parts>
constexpr Limits mix_limits(Parts& parts, const Budget& budget) {
  Sum unique;
  for (Part& part : parts)
    unique.add(part.unique_tokens), part.max_epochs = lesser(part.max_epochs, budget.max_epochs);
  Limits runs = checked_limits(budget.with_unique_tokens(unique.total()));
  runs.most_tokens = most_tokens_from(parts);
  require(runs.least_tokens() <= runs.most_tokens * (1 + rounding),
          "min_params conflicts with the sources' max_epochs and shares: {} parameters need {} tokens, but "
          "{} are allowed",
          runs.least_params, runs.least_tokens(), runs.most_tokens);
  return runs;
}

/// Limits that allow just one run.
constexpr Limits only(const Choice& run) {
  return {unlimited, run.tokens, run.params, run.params, 0, 0, run.tokens};
}

/// The plain planner finds the valley, for the pool: one corpus of worth 1 that stands for all the sources.
/// A MixSearch goes on from there.
template <class Laws, class Parts>
class MixPlanner {
 public:
  using Values = OneEach<double, Parts>;
  using Found = typename MixSearch<Laws, Parts>::Found;

  constexpr MixPlanner(const Laws& laws, double unit, const Parts& parts, const Limits& limits, double flops)
      : laws_(laws), parts_(parts), limits_(limits), unit_(unit), flops_(flops) {
    double unique = 0, useful = 0;
    for (const Part& part : parts) {
      if (part.worth > 0 && part.max_share > 0)
        unique += part.unique_tokens, useful += part.worth * part.unique_tokens;
    }
    require(useful > 0, "a plan needs a source whose worth and max_share are above 0");
    worth_ = useful / unique, pool_.unique = useful;
    pool_.most_tokens = lesser(pool_.most_tokens * worth_, most_count);
    pool_.inference_tokens *= worth_, pool_.tokens_per_param *= worth_;
  }

  /// Where each law plans the sources as it plans the pool, the size and length are the plain plan's.
  constexpr MixPlan<Values> safest(double tolerance) {
    const Hedge<Laws> hedge(laws_, pool_, flops_ * worth_);
    const Search<typename Laws::value_type> of_pool(hedge.regret(), pool_, flops_ * worth_);
    const bool is_stated = !is_same(tolerance, unstated);
    const double negligible = unit_ * (is_stated ? 1e-5 : default_tolerance / 10);
    bool is_like_pool = true;
    Found best{};
    for (std::size_t k = 0; k < laws_.size(); ++k) {
      const Valley plain = laws_.size() > 1 ? hedge.bests[k] : of_pool.best();
      best = search_.lowest_under(k, from_pool(plain.run), limits_, flops_);
      is_like_pool = is_like_pool && magnitude(best.value - plain.value) < negligible &&
                     is_within(best.params / plain.run.params, 0.98, 1.02) &&
                     is_within(best.phase.total * worth_ / plain.run.tokens, 0.98, 1.02);
    }
    if (is_like_pool) {
      const Safest plain = hedge.safest(tolerance, unit_);
      const Found start = from_pool(plain.run);
      const Found found = search_.lowest(start, only({start.params, start.phase.total}), any_budget);
      if (!is_stated || found.value < plain.target + 2 * negligible) return finished(found);
    }
    if (laws_.size() > 1) best = search_.lowest(from_pool(of_pool.best().run), limits_, flops_);
    return finished(cheapest(best, tolerance_for(tolerance, unit_, cost_of_repeats(best))));
  }

 private:
  constexpr Found from_pool(const Choice& run) const {
    return search_.guess(trimmed_to_limits(limits_, flops_, {run.params, run.tokens / worth_}));
  }

  constexpr double cost_of_repeats(const Found& at) const {
    Parts fresh = parts_;
    for (Part& part : fresh) part.unique_tokens = unlimited;
    double most = 0;
    for (const auto& law : laws_) {
      most = greater(most, mix_loss(law, parts_, Estimate(at.params), at.phase.tokens) -
                               mix_loss(law, fresh, Estimate(at.params), at.phase.tokens));
    }
    return most;
  }

  /// Cuts the compute, by a factor of e^cut, until 98% to 100% of the tolerance is used. The power 0.7
  /// makes that use nearly linear in the cut.
  constexpr Found cheapest(const Found& best, double tolerance) {
    const double most = limits_.flops(Choice{best.params, best.phase.total});
    Found found = best, last = best;
    const auto spare = [&](double cut) {
      if (cut == 0) return tolerance > 1e-5 * unit_ ? 0.993 : 0;
      const double flops = greater(most * exp_of(-cut), limits_.least_flops());
      const double change = flops / limits_.flops(Choice{last.params, last.phase.total});
      const Choice start = nearest_allowed(limits_, flops / 6, last.phase.total * power(change, 0.4));
      last = search_.scaled(last.phase.tokens, trimmed_to_limits(limits_, flops, start));
      last = search_.lowest(last, limits_, flops, tolerance / 100);
      const double used = (last.value - best.value) / tolerance;
      if (used <= 1) found = last;
      return is_within(used, 0.98, 1) ? 0 : 0.993 - power(greater(used, 1e-9), 0.7);
    };
    first_reaching(spare, 0, ln(most / limits_.least_flops()), lesser(30 * tolerance / unit_, 0.5), 1e-4);
    return found;
  }

  constexpr MixPlan<Values> finished(const Found& found) const {
    const Choice run = trimmed_to_limits(limits_, flops_, {found.params, found.phase.total});
    const Mix<Values> mix =
        mix_of(parts_, search_.scaled(found.phase.tokens, run).phase, unseen(parts_), least_decay(laws_));
    return {plan_of(limits_, flops_, run, 0), mix};
  }

  const Laws& laws_;
  const Parts& parts_;
  Limits limits_, pool_ = limits_;
  double unit_, flops_, worth_ = 1;  ///< worth_ is the sources' mean, by size
  MixSearch<Laws, Parts> search_{laws_, unit_, parts_, unseen(parts_)};
};

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// The cheapest size, tokens and weights whose worst regret over the laws is within `tolerance` of the least.
/// The sources take the place of the budget's unique_tokens, and its max_epochs holds for each of them.
template <class Laws, class Sources, std::enable_if_t<detail::is_range<Sources>, int> = 0>
DATAWALL_NODISCARD constexpr auto safe_plan(const Laws& laws, const Budget& budget, const Sources& sources,
                                            double tolerance = detail::unstated) {
  using namespace detail;
  check_tolerance(tolerance);
  const auto each = checked_laws(laws);
  check_fillable(sources, 0, unseen(sources));
  auto parts = parts_of(sources, unit_of(laws));
  MixPlanner planner(each, unit_of(laws), parts, mix_limits(parts, budget), budget.flops);
  auto found = planner.safest(tolerance);  // all but its loss
  found.loss = loss(laws, found.run.params, found.mix);
  checked_plan(checked_law(each[0]), found);
  return found;
}

/// Those with the lowest loss under one law.
template <class Law, class Sources>
DATAWALL_NODISCARD constexpr auto plan(const Law& law, const Budget& budget, const Sources& sources) {
  return safe_plan(detail::as_law(law), budget, sources, 0);
}

/// The weights with the least worst regret over the laws, for a given model and length. With an `earlier`
/// mix, `tokens` are those of a later phase.
template <class Laws, class N, class Sources, class D, class Values = std::array<double, 0>>
DATAWALL_NODISCARD constexpr detail::MixOf<Sources> best_mix(const Laws& laws, N params,
                                                             const Sources& sources, D tokens,
                                                             const Mix<Values>& earlier = {}) {
  using namespace detail;
  const auto each = checked_laws(laws);
  const auto before = exposure_in(earlier, sources);
  const Choice run{widened(params), widened(tokens)};
  check_params(run.params);
  check_fillable(sources, run.tokens, before);
  const auto parts = parts_of(sources, unit_of(laws));
  MixSearch search(each, unit_of(laws), parts, before);
  const Limits limits = only({run.params, before.total + run.tokens});
  const auto start = search.guess(run);
  if (run.tokens <= 0) return mix_of(sources, start.phase, before, least_decay(each));
  for (std::size_t k = 0; k < each.size(); ++k) search.lowest_under(k, start, limits, any_budget);
  const auto found = search.scaled(search.lowest(start, limits, any_budget).phase.tokens, run);
  return mix_of(sources, found.phase, before, least_decay(each));
}

DATAWALL_END
