// The size, the tokens and the weights for a budget, chosen together.
#pragma once

#include "search.hpp"

namespace datawall {

/// The run's unique tokens are those of all the sources, and `epochs` is over them all.
template <class Values>
struct MixPlan : Plan {
  Mix<Values> mix{};
};

}  // namespace datawall

DATAWALL_BEGIN_DETAIL

/// Checked sources under a budget's max_epochs, and the runs that they and the budget allow.
template <class Sources>
struct MixLimits {
  Sources sources;
  Limits runs;
};

template <class Sources>
constexpr MixLimits<OneEach<Source, Sources>> mix_limits(const Sources& given, const Budget& budget) {
  check_sources(given, 0);
  check_shares(given);
  auto sources = one_each<Source>(given);
  Sum unique;
  bool has_worth = false;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    sources[i] = given[i].with_max_epochs(lesser(given[i].max_epochs, budget.max_epochs));
    unique.add(given[i].unique_tokens);
    has_worth = has_worth || (given[i].worth > 0 && given[i].max_share > 0);
  }
  require(has_worth, "a plan needs a source whose worth and max_share are above 0");
  Limits runs = checked_limits(budget.with_unique_tokens(unique.total()));
  runs.most_tokens = most_tokens_from(sources);
  require(runs.least_tokens() <= runs.most_tokens * (1 + rounding),
          "min_params conflicts with the sources' max_epochs and shares: {} parameters need {} tokens, but "
          "{} are allowed",
          runs.least_params, runs.least_tokens(), runs.most_tokens);
  return {sources, runs};
}

/// Limits that allow just one run.
constexpr Limits only(const Choice& run) {
  return {unlimited, run.tokens, run.params, run.params, 0, 0, run.tokens};
}

/// A plan over sources starts from the plain plan for one corpus that stands for them all.
template <class Laws, class Sources>
class MixPlanner {
 public:
  using Values = OneEach<double, Sources>;
  using Found = MixChoice<Values>;

  constexpr MixPlanner(const Laws& laws, double unit, const MixLimits<Sources>& limits, double flops)
      : laws_(laws),
        unit_(unit),
        sources_(limits.sources),
        limits_(limits.runs),
        flops_(flops),
        search_(laws, unit, sources_, unseen(sources_)) {
    double unique = 0, useful = 0;
    for (const Source& source : sources_) {
      if (source.worth > 0 && source.max_share > 0)
        unique += source.unique_tokens, useful += source.worth * source.unique_tokens;
    }
    worth_ = useful / unique, pool_.unique = useful;
    pool_.most_tokens = lesser(pool_.most_tokens * worth_, most_count);
    pool_.inference_tokens *= worth_, pool_.tokens_per_param *= worth_;
  }

  constexpr MixPlan<Values> best() { return finished(own_best(0).found); }

  constexpr MixPlan<Values> safest(double tolerance) {
    bool is_like_pool = true;
    Found best{};
    auto offsets = search_.offsets;  // of the pool
    double first_loss = 0;
    for (std::size_t k = 0; k < laws_.size(); ++k) {
      const OwnBest own = own_best(k);
      if (k == 0) first_loss = own.pool_loss;
      offsets[k] = own.pool_loss - first_loss, best = own.found;
      is_like_pool = is_like_pool && magnitude(best.value - own.pool_loss) < 2 * search_.slack * unit_;
    }
    if (is_like_pool) {
      const Found start = from_pool(Hedge<Laws>(laws_, pool_, flops_ * worth_).safest(tolerance, unit_).run);
      return finished(search_.lowest(start, only({start.params, start.phase.total}), any_budget));
    }
    if (laws_.size() > 1) {
      const Regret<typename Laws::value_type> regret{laws_.data(), offsets.data(), laws_.size()};
      const Choice valley = Search<typename Laws::value_type>(regret, pool_, flops_ * worth_).best().run;
      best = search_.lowest(from_pool(valley), limits_, flops_);
    }
    return finished(cheapest(best, tolerance_for(tolerance, unit_, cost_of_repeats(best))));
  }

 private:
  struct OwnBest {
    Found found;
    double pool_loss;
  };

  constexpr Found from_pool(const Choice& run) const {
    return search_.guess(trimmed_to_limits(limits_, flops_, {run.params, run.tokens / worth_}));
  }

  constexpr OwnBest own_best(std::size_t k) {
    const auto hooks = checked_law(laws_[k]);
    const Plan plain = checked_plan(hooks, best_plan(hooks, pool_, flops_ * worth_));
    const Found found =
        search_.lowest_under(k, from_pool({plain.run.params, plain.run.tokens}), limits_, flops_);
    return {found, plain.loss};
  }

  constexpr double cost_of_repeats(const Found& at) const {
    auto fresh = search_.parts;
    for (Part& part : fresh) part.source.unique_tokens = unlimited;
    double most = 0;
    for (const auto& law : laws_) {
      most = greater(most, mix_loss(law, search_.parts, Estimate(at.params), at.phase.tokens) -
                               mix_loss(law, fresh, Estimate(at.params), at.phase.tokens));
    }
    return most;
  }

  constexpr Found cheapest(const Found& best, double tolerance) {
    const double most = limits_.flops({best.params, best.phase.total}), target = best.value + tolerance;
    Found found = best, last = best;
    const auto value_at = [&](double cut) {
      const double flops = greater(most * exp_of(-cut), limits_.least_flops());
      const Choice start =
          trimmed_to_limits(limits_, flops, nearest_allowed(limits_, flops / 6, last.phase.total));
      last = search_.lowest(search_.scaled(last.phase.tokens, start), limits_, flops);
      if (last.value <= target) found = last;
      return last.value;
    };
    if (tolerance > search_.slack * unit_)
      furthest_reaching(value_at, best.value, target, ln(most / limits_.least_flops()), search_.slack / 3);
    return found;
  }

  constexpr MixPlan<Values> finished(const Found& found) const {
    const Choice run = trimmed_to_limits(limits_, flops_, {found.params, found.phase.total});
    const Mix<Values> mix =
        mix_of(sources_, search_.scaled(found.phase.tokens, run).phase, unseen(sources_), least_decay(laws_));
    const auto under = [&](const auto& law) {
      return checked_loss(mix_loss(law, search_.parts, Value(run.params), mix.tokens));
    };
    const Plan plan = plan_of(limits_, flops_, run, highest(laws_, under));
    require(!is_unbounded(plan.run), "the best run is outside 1e-50 to 1e50: {} parameters, {} tokens",
            run.params, run.tokens);
    return {plan, mix};
  }

  const Laws& laws_;
  double unit_;
  const Sources& sources_;
  Limits limits_, pool_ = limits_;  ///< the pool's tokens are each of worth 1
  double flops_, worth_ = 1;
  MixSearch<Laws, Sources> search_;
};

DATAWALL_END_DETAIL

DATAWALL_BEGIN

/// The size, tokens and weights with the lowest loss. The sources take the place of the budget's
/// unique_tokens, and its max_epochs holds for each of them.
template <class Law, class Sources>
DATAWALL_NODISCARD constexpr auto plan(const Law& law, const Budget& budget, const Sources& sources) {
  const auto laws = detail::checked_laws(detail::as_law(law));
  const auto limits = detail::mix_limits(sources, budget);
  return detail::MixPlanner(laws, 1, limits, budget.flops).best();
}

/// The cheapest size, tokens and weights whose worst regret over the laws is within `tolerance` of the least.
/// The default is that of the plain safe_plan.
template <class Laws, class Sources, std::enable_if_t<detail::is_range<Sources>, int> = 0>
DATAWALL_NODISCARD constexpr auto safe_plan(const Laws& laws, const Budget& budget, const Sources& sources,
                                            double tolerance = detail::unstated) {
  detail::check_tolerance(tolerance);
  const auto each = detail::checked_laws(laws);
  const auto limits = detail::mix_limits(sources, budget);
  return detail::MixPlanner(each, detail::unit_of(laws), limits, budget.flops).safest(tolerance);
}

/// The weights with the least worst regret over the laws, for a given model and length. With an `earlier`
/// mix, `tokens` are those of a later phase.
template <class Laws, class N, class Sources, class D, class Values = std::array<double, 0>>
DATAWALL_NODISCARD constexpr detail::MixOf<Sources> best_mix(const Laws& laws, N params, const Sources& given,
                                                             D tokens, const Mix<Values>& earlier = {}) {
  using namespace detail;
  const auto each = checked_laws(laws);
  const auto before = exposure_in(earlier, given);
  const Choice run{widened(params), widened(tokens)};
  check_params(run.params);
  check_fillable(given, run.tokens, before);
  auto sources = one_each<Source>(given);
  for (std::size_t i = 0; i < sources.size(); ++i) sources[i] = given[i];
  MixSearch search(each, unit_of(laws), sources, before);
  const Limits limits = only({run.params, before.total + run.tokens});
  auto found = search.guess(run);
  if (run.tokens > 0) {
    for (std::size_t k = 0; k < each.size(); ++k)
      checked_loss(search.lowest_under(k, found, limits, any_budget).value);
    found = search.scaled(search.lowest(found, limits, any_budget).phase.tokens, run);
  }
  return mix_of(sources, found.phase, before, least_decay(each));
}

DATAWALL_END
